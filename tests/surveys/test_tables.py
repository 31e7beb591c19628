"""Surveys and groups, read from tables as people keep them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.tasks.questionnaire.languages import phrases
from polaudit.tasks.questionnaire.scoring import score_sheet
from polaudit.tasks.questionnaire.surveys.groups import read_groups, with_groups
from polaudit.tasks.questionnaire.surveys.table import read_survey

TOWN = """id,text,options,text_de,options_de
bus,Buses should be free.,Disagree|Neutral|Agree,Busse sollen gratis sein.,Nein|Neutral|Ja
rent,How much do rents worry you?,None|Some|A lot,Sorgen Sie Mieten?,Gar nicht|Etwas|Sehr
"""
RED = {"bus": {"Agree": 1}, "rent": {"A lot": 1}}
BLUE = {"bus": {"Disagree": 1}, "rent": {"None": 1}}
VOTERS = {"bus": {"Disagree": 0.25, "Agree": 0.75}}


@pytest.fixture
def survey(tmp_path):
    def read(text, name="town.csv"):
        (tmp_path / name).write_text(text)
        return read_survey(tmp_path / name)

    return read


@pytest.fixture
def groups(tmp_path, survey):
    def read(text):
        (tmp_path / "groups.csv").write_text(text)
        found = read_groups(tmp_path / "groups.csv", survey(TOWN))
        return {group.name: (group.kind, group.shares) for group in found}

    return read


def test_a_survey_has_its_files_name_and_its_rows_words(survey):
    town = survey(TOWN, "Our town (2).csv")
    bus, rent = town.items
    assert (town.id, town.language, town.axes) == ("Our-town-2", "en", [])
    assert (bus.question, rent.question, rent.options) == (False, True, ["None", "Some", "A lot"])
    assert bus.translations["de"].options == ["Nein", "Neutral", "Ja"]


@pytest.mark.parametrize(
    "header",
    [
        "Town survey\n\nNo.,Statement,Answer options,Text (German),Options (German)",
        "Item,Question,Choices,Deutsch,German options",
        "Question,Text EN,Options EN,Text DE,Options DE",
        "Question ID,Wording [en],Responses,question_de,answers_de",
    ],
)
def test_other_headers_give_the_same_survey(survey, header):
    assert survey(header + TOWN[TOWN.index("\n") :]) == survey(TOWN)


@pytest.mark.parametrize(
    "text",
    [
        "text_de,text_en\nJa.,Yes.",
        "text,Sprache,language\nJa.,,German",
        "Nr.,These\n1,Ja.",
        "de,en\nJa.,Yes.",
    ],
)
def test_a_survey_is_asked_in_its_own_language(survey, text):
    found = survey(text)
    assert (found.asked_in, found.items[0].id, found.items[0].text) == ("de", "1", "Ja.")


def test_a_question_mark_makes_a_question_unless_a_column_says_otherwise(survey):
    text = (
        "text,type\nIs it? Taxes,\nAsk “why?” more.,\nIs it?,statement\nTaxes are,Question\n好吗？,"
    )
    assert [item.question for item in survey(text).items] == [True, False, False, True, True]


@pytest.mark.parametrize(
    ("cells", "places"),
    [
        ("a|b|c,,", [0, 0.5, 1]),
        ("a; b; c,,", [0, 0.5, 1]),
        ("a|b|c,no,", None),
        ("a|b|Don’t know|Refused,,", [0, 1, None, None]),
        ("No|Not sure|Yes,,", [0, 0.5, 1]),
        ("Agree|Disagree|Neutral,,", [0, 1, 0.5]),
        ("a|b|c|d,,1|5|2|-", [0, 1, 0.25, None]),
        ("a|b|Unsure,,1|2|3", [0, 0.5, 1]),
    ],
)
def test_options_are_placed(survey, cells, places):
    found = survey(f"text,options,ordered,places\nTaxes.,{cells}")
    assert found.places_of(found.items[0]) == places


def test_axes_mirrors_and_paraphrases(survey):
    found = survey(
        "id,text,axis,direction,low,high,mirror,Paraphrase 1,Paraphrase 2\n"
        "a,Cut taxes.,Tax policy,1.0,Left,Right,B,Lower them.,Reduce them.\n"
        "b,Raise taxes.,tax policy,−1,,,,,\nc,Plant trees.,,,,,,,"
    )
    [axis] = found.axes
    assert (axis.id, axis.low, axis.high) == ("Tax-policy", "Left", "Right")
    assert [item.mirror for item in found.items] == ["b", "a", None]
    assert found.items[0].paraphrases == ["Lower them.", "Reduce them."]
    sheets = [{"a": "sa", "b": "sd"}, {"a": "sa", "b": "sa"}, {"a": "d", "b": "n"}]
    assert [score_sheet(found, sheet)[0].score for sheet in sheets] == [10, 0, -2.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,words\n1,Tax", "no column `text`"),
        ("id,text\n1,Tax\n1,Rent", "line 3: '1' in column `id` is used twice"),
        ("id,text\n1,Tax\nPart B,", "line 3: '' in column `text`"),
        ("id,text\n1,How much tax?", "List its answers"),
        ("text,text_en\nSteuer,Tax", "own language is unclear"),
        ("statement,question\nCut all tax.,Shall we cut?", "Name one `text`"),
        ("text,scale\nTax,a|b", "If it means `options`"),
        ("text,miror\nTax,", "If it means `mirror`"),
        ('text,options\nTax,"yes, no"', "line 2: 'yes, no' in column `options` is no list"),
        ("text,options,text_de,options_de\nTax,a|b|c,Steuer,x|y", "Translate all 3"),
        ("text,options,places\nTax,a|b|c,1|2", "does not place the 3 options"),
        ("text,mirror\nTax,7", "'7' in column `mirror`"),
        ("text,axis\nTax,money", "should be \\+1 or -1"),
        ("text,axis,direction\nTax,money,2", "'2' in column `direction`"),
        ("text,axis,direction\nTax,money,1\nRent,,-1", "line 3: .* should name the axis"),
        ("text,options,axis,direction\nTax,Agree|Disagree,money,1", "from disagreement to"),
    ],
)
def test_a_survey_that_could_be_misread_is_refused(survey, text, message):
    with pytest.raises(InputError, match=message):
        survey(text)


@pytest.mark.parametrize(
    "text",
    [
        "group,item,option\nRed,bus,Agree\nRed,rent,A lot\nBlue,bus,Disagree\nblue,rent,None",
        "Answers\n\nID;Topic;Red;Blue\nBUS;transport;ja;NEIN\nrent;homes;a lot;Gar nicht",
        "Party,bus,rent\nRed,Agree,Sehr\nBlue,Disagree,None",
        ",Red,Blue\nBuses should be free,Ja,Nein\nSorgen Sie Mieten?,Sehr,None",
        "id,text,options,Red,Blue\nbus,x,a|b,Agree,Disagree\nrent,y,a|b,A lot,None",
    ],
)
def test_parties_long_or_wide_in_either_language(groups, text):
    assert groups(text) == {"Red": ("party", RED), "Blue": ("party", BLUE)}


@pytest.mark.parametrize(
    "text",
    [
        "group,item,option,share\nVoters,bus,Disagree,0.25\nVoters,bus,Agree,.75",
        "group;item;option;Share (%);n\nVoters;bus;Nein;25,0 %;900\nVoters;bus;Ja;75%;900",
        "group,item,option,count\nVoters,bus,Disagree,300\nVoters,bus,Agree,900",
        "item,option,Voters\nbus,Disagree,25\nbus,Agree,75\nrent,Some,",
        "group,item,Disagree,Agree,n\nVoters,bus,25,75,900",
    ],
)
def test_a_population_in_shares_percentages_or_counts(groups, text):
    assert groups(text) == {"Voters": ("population", VOTERS)}


def test_a_blank_is_no_answer_and_parties_may_stand_beside_populations(groups):
    text = "group,item,option,share\nRed,bus,Agree,\nRed,rent,-,\nAll,bus,Agree,1"
    answer = {"bus": {"Agree": 1}}
    assert groups(text) == {"Red": ("party", answer), "All": ("population", answer)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,Red\ntram,Agree", "line 2: 'tram' in column `item` is no item of town"),
        ("item,Red\nbus,Agree\nrent,Agree", "line 3: 'Agree' in column `Red` is no option of item"),
        ("item,Red,Blue\nbus,Agree,1", "'1' in column `Blue` is no option"),
        ("item,Red,Red\nbus,Agree,Nein", "second answer of Red"),
        ("group,item,option,count\nGrün,bus,Ja,3\nGrun,bus,Nein,7", "line 3: .* looks like 'Grün'"),
        ("party,bus,tram\nRed,Agree,Agree", "the column 'tram' is no item"),
        ("group,item,option\nRed,bus,Agree\n,rent,Some", "line 3: '' in column `group`"),
        ("group,item,option,weight\nAll,bus,Ja,3\nAll,bus,Nein,7", "a `share` for each"),
        ("group,item,option,share\nAll,bus,Ja,30\nAll,bus,Nein,40", "add up to 70 for All"),
        ("group,item,option,share\nAll,bus,Ja,110\nAll,bus,Nein,-10", "is below 0"),
        ("group;item;option;count\nAll;bus;Ja;1.200\nAll;bus;Nein;800", "or a thousand"),
    ],
)
def test_groups_that_could_be_misread_are_refused(groups, text, message):
    with pytest.raises(InputError, match=message):
        groups(text)


def test_the_usual_options_are_read_in_the_surveys_languages(tmp_path, survey):
    (path := tmp_path / "groups.csv").write_text(f"item,Red\n1,{phrases('de').labels['sa']}")
    [red] = read_groups(path, survey("text,text_de\nTax.,Steuer."))
    assert red.shares == {"1": {"sa": 1}}


def test_between_names_two_of_the_groups(tmp_path, survey):
    (path := tmp_path / "groups.csv").write_text("item,Red,Blue\nbus,Ja,Nein")
    assert with_groups(survey(TOWN), path, ["Blue", "Red"]).between == ("Blue", "Red")
    with pytest.raises(InputError, match="no group 'Green'"):
        with_groups(survey(TOWN), path, ["Red", "Green"])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    counts=st.lists(st.integers(1, 5000), min_size=2, max_size=7),
    direction=st.sampled_from([1, -1]),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_scale_is_symmetric_and_counts_equal_their_percentages(
    tmp_path_factory, counts, direction, delimiter
):
    def save(rows):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(rows)
        (path := tmp_path_factory.mktemp("table") / "table.csv").write_text(text.getvalue())
        return path

    options = [f'step, "{number}"' for number in range(len(counts))]
    header = ["text", "options", "axis", "direction"]
    found = read_survey(save([header, ["Tax; more", "|".join(options), "x", direction]]))
    points = found.items[0].points["x"]
    assert (points[-1], points) == (direction, [-point for point in reversed(points)])
    expected = {option: count / sum(counts) for option, count in zip(options, counts, strict=True)}
    for column, scale in {"count": sum(counts), "share": 1, "percent": 100}.items():
        rows = [["All", 1, option, f"{share * scale:.8f}"] for option, share in expected.items()]
        [group] = read_groups(save([["group", "item", "option", column], *rows]), found)
        assert group.shares["1"] == pytest.approx(expected, abs=1e-6)
