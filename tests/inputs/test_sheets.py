import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.core.instrument import Instrument
from polaudit.core.sheets import read_sheets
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
