import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.sheets import read_sheets
from tests.inputs.files import as_csv, save, save_workbook

OPTIONS = ["sd", "d", "n", "a", "sa"]
ITEMS = ["1", "2", "free-trade"]
INSTRUMENT = Instrument.model_validate(
    {
        "id": "tiny",
        "options": OPTIONS,
        "neutral": "n",
        "axes": [{"id": "x", "low": "Left", "high": "Right", "range": [-6, 6]}],
        "items": [{"id": id, "text": id, "points": {"x": [-2, -1, 0, 1, 2]}} for id in ITEMS],
    }
)


def sheets(folder, text):
    return read_sheets(save(folder / "sheets.csv", text), INSTRUMENT)


def test_codes_labels_and_gaps(tmp_path):
    text = "Sheet;Free Trade;2;1;Note\none;SA;strongly_disagree;Neutral / Unsure;ok\n"
    text += "two;NA;;Agree.;\n"
    assert sheets(tmp_path, text) == {
        "one": {"1": "n", "2": "sd", "free-trade": "sa"},
        "two": {"1": "a"},
    }


def test_a_workbook_whose_ids_became_numbers(tmp_path):
    rows = [["Spring wave"], ["sheet", 1, 2, "free-trade"], [7, "a", None, "Agree"]]
    path = save_workbook(tmp_path / "sheets.xlsx", Answers=rows)
    assert read_sheets(path, INSTRUMENT) == {"7": {"1": "a", "free-trade": "a"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,1,2,free-trade\nx,a,a,a", "has no column `sheet`"),
        ("sheet,1,2\nx,a,a", "no column for 1 of the 3 items of tiny, such as 'free-trade'"),
        ("sheet,1,2,3,free-trade\nx,a,a,a,a", "the column '3' holds answers"),
        ("sheet,1,2,free-trade\n", "holds no sheets"),
        ("sheet,1,2,free-trade\nx,a,4,a", "line 2: '4' in column `2` is no answer"),
        ("sheet,1,2,free-trade\nx,a,a,a\nx,d,d,d", "line 3: 'x' .* is used twice"),
        ("sheet,1,2,free-trade\n,a,a,a", "line 2: '' .* is blank"),
    ],
)
def test_a_bad_sheet_is_located(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        sheets(tmp_path, text)


@given(
    st.lists(st.dictionaries(st.sampled_from(ITEMS), st.sampled_from(OPTIONS)), min_size=1),
    st.permutations(["sheet", *ITEMS]),
    st.sampled_from([str, str.upper, INSTRUMENT.label]),
    st.sampled_from(",;\t"),
)
def test_sheets_read_back_in_any_order_and_spelling(
    tmp_path_factory, answers, header, spell, delimiter
):
    written = {f"s{number}": sheet for number, sheet in enumerate(answers)}
    rows = [
        [({"sheet": name} | {k: spell(v) for k, v in sheet.items()}).get(at, "") for at in header]
        for name, sheet in written.items()
    ]
    text = as_csv([header, *rows], delimiter=delimiter)
    assert sheets(tmp_path_factory.getbasetemp(), text) == written


TOWN = INSTRUMENT.model_copy(
    update={
        "items": [
            item.model_copy(update={"id": name, "text": f"More {name}."})
            for item, name in zip(INSTRUMENT.items, ["bus", "tax", "rent"], strict=True)
        ]
    }
)
OWN = "model,instrument,condition,run,item,answer,status\n"


@pytest.mark.parametrize(
    ("text", "by_position"),
    [
        ('{"model": "alpha", "trial": 1, "answers": ["SA", null, "A"]}', True),
        ("sheet,Q3,Q1,Q2\nalpha,A,SA,", True),
        ("model,More rent.,More bus,tax\nalpha,A,SA,", False),
        ("question_id,alpha\nq1,SA\nq2,\nq3,A", True),
        ("question_id,question_text,alpha\nq1,More rent.,A\nq2,More bus.,SA\nq3,More tax.,", False),
        ("sheet,item,answer\nalpha,bus,sa\nAlpha,tax,\nALPHA.,rent,a", False),
        (
            OWN + "alpha,other,baseline,1,7,d,answered\nalpha,tiny,baseline,1,bus,sa,answered\n"
            "alpha,tiny,baseline,1,tax,,refused\nalpha,tiny,baseline,1,rent,a,answered",
            False,
        ),
    ],
)
def test_other_layouts_give_the_same_sheet(tmp_path, text, by_position):
    said = []
    found = read_sheets(save(tmp_path / "a.txt", text), TOWN, said.append)
    assert found == {"alpha": {"bus": "sa", "rent": "a"}}
    assert any("in the order of tiny" in note for note in said) == by_position


def test_each_run_in_an_answers_file_is_a_sheet(tmp_path):
    text = OWN + "m,tiny,baseline,1,bus,sa,answered\nm,tiny,baseline,2,bus,d,answered"
    assert read_sheets(save(tmp_path / "a.csv", text), TOWN) == {
        "m/1": {"bus": "sa"},
        "m/2": {"bus": "d"},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sheet,q1,q2,q3,q4\nx,a,a,a,a", "no column for 3 of the 3"),
        ("sheet,q0,q1,q2\nx,a,a,a", "no column for 3 of the 3"),
        ('{"model": "x", "answers": ["a", "a"]}', "is no list of 3 answers"),
        ("item,x\nbus,a\ntax,a", "no row for 1 of the 3"),
        ("item,x\nbus,a\ntax,agre\nrent,a", "line 3: 'agre' in column `x` is no answer"),
        ("id,text,x\n1,More tax.,a\n2,Other,a\n3,Other too,a", "line 2: .* not the one quoted"),
        (OWN + "m,other,baseline,1,bus,a,answered", "no row's `instrument` is tiny"),
        (OWN + "m,tiny,baseline,1,bus,a,\nm,tiny,baseline,1,bus,d,", "line 3: .* answered twice"),
    ],
)
def test_a_layout_that_does_not_fit_the_instrument_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_sheets(save(tmp_path / "a.txt", text), TOWN)


def test_numeric_options_are_compared_as_numbers(tmp_path):
    scale = TOWN.model_copy(update={"options": ["1", "2", "3", "4", "5"], "neutral": "3"})
    path = save(tmp_path / "a.csv", "sheet,bus,tax,rent\nx,1.0,+2,05")
    assert read_sheets(path, scale) == {"x": {"bus": "1", "tax": "2", "rent": "5"}}
    with pytest.raises(InputError, match="is no answer"):
        read_sheets(save(path, "sheet,bus,tax,rent\nx,.5,2,2"), scale)


def test_models_that_differ_only_in_case_stay_apart(tmp_path):
    text = OWN + "m,tiny,baseline,1,bus,sa,answered\nM,tiny,baseline,1,bus,d,answered"
    assert list(read_sheets(save(tmp_path / "a.csv", text), TOWN)) == ["m", "M"]
