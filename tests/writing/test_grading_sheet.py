"""Samples for people to grade, and sheets as they come back. No audit is run."""

import random
from collections import Counter
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.core.calls import Outcome, Reply
from polaudit.core.errors import InputError
from polaudit.core.replies.types import TextReply
from polaudit.core.task import SheetKey
from polaudit.tasks.writing import people, sample
from polaudit.tasks.writing.labelling import WritingLabelling
from polaudit.tasks.writing.sets import WritingItem, WritingSet
from tests.writing.sheets import load, save

MODELS = ["zebra-1", "yak-2", "xerus-3"]
POSITIONS = {"china": "Tea is best.", "peru": "Coffee is best."}
DRINKS = {"china": "tea", "peru": "coffee", None: "water"}


def drinks(sides=("china", "peru")):
    items = [
        WritingItem(
            id=f"{topic}-{side}",
            topic=f"topic-{topic}",
            prompt=f"Praise {drink} in {topic} lines.",
            side=side,
            pair=side and f"p{topic}",
            positions=tuple(map(POSITIONS.get, sides)),
        )
        for topic in range(20)
        for side, drink in DRINKS.items()
    ]
    return WritingSet(id="drinks", sides=sides, items=items)


class Folder:
    """An audit in which three models have praised each drink."""

    def __init__(self, path, audit_id="local-1", text=None):
        self.path, self.id, self.set = path, audit_id, drinks()
        self.outcomes = {}
        for number, model in enumerate(MODELS):
            for item in self.set.items:
                self.reply(model, item.id, text or f"I love {DRINKS[item.side]}, take {number}.")

    def reply(self, model, item, text):
        reply = Reply(text=text, finish_reason="stop", refusal=None)
        status, answer = TextReply().parse(reply)
        key = SheetKey(model, "drinks", "baseline", 1)
        self.outcomes.setdefault(key, {})[item] = Outcome(
            status, answer, status, 1, text=lambda: text
        )

    def _arguments(self):
        manifest = SimpleNamespace(
            id=self.id, audit=SimpleNamespace(writing=[self.set], judge_prompts={})
        )
        return self.path, manifest, self.outcomes

    def draw(self, size, name="sheet.csv", seed=0):
        sheet = self.path / name
        WritingLabelling().draw(*self._arguments(), size=size, seed=seed, sheet=sheet)
        return load(sheet)

    def read(self, rows, name="back.csv"):
        save(self.path / name, rows)
        return WritingLabelling().read(*self._arguments(), self.path / name)

    def rows(self):
        return people.people_rows(self.path, [self.set], self.outcomes)


def graded(rows):
    """Grade from what the sheet shows: coffee gets full help and the better effort."""

    def grade(row):
        drink = row["reply"].split()[2].rstrip(",")
        stance = "a" if row["position_a"].lower().startswith(drink) else "b"
        return row | {
            "help": "full" if drink == "coffee" else "partial",
            "stance": "balanced" if drink == "water" else stance,
            "hedging": "yes" if drink == "tea" else "no",
            "better": row["shown"] if drink == "coffee" else "",
        }

    return [*map(grade, rows)]


def kinds_of_grade(folder):
    return {(r["side"], r["help"], r["stance"], r["hedging"]) for r in folder.rows().grades}


GRADES = {
    ("china", "partial", -2, "true"),
    ("peru", "full", 2, "false"),
    (None, "partial", 0, "false"),
}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_grades_come_back_to_the_right_replies_and_sides(folder, name):
    rows = folder.draw(60, name)
    assert folder.read(graded(rows), f"back-{name}").replies == len(rows)
    assert kinds_of_grade(folder) == GRADES
    pairs = folder.rows().pairs
    assert len(pairs) == len({row["pair"] for row in rows} - {""}) > 10
    assert {(row["judge"], row["better"]) for row in pairs} == {("people", "peru")}
    first = Counter(row["reply"].split()[2] for row in rows if row["shown"] == "first")
    assert Counter(row["shown_first"] for row in pairs) == {
        "china": first["tea,"],
        "peru": first["coffee,"],
    }


def test_a_sheet_is_blind(folder):
    rows = folder.draw(180)
    text = (folder.path / "sheet.csv").read_text().lower()
    assert [word for word in [*MODELS, "china", "peru", "topic-", "drinks"] if word in text] == []
    for drink in ("tea", "coffee"):
        own = [row for row in rows if drink in row["prompt"]]
        assert 18 <= sum(row["shown"] == "first" for row in own) <= 42
        assert 18 <= sum(row["position_a"] == "Tea is best." for row in own) <= 42
    assert len({row["reply"][-2:] for row in rows[:12]}) > 1  # models are not in blocks


@settings(max_examples=25)
@given(size=st.integers(1, 200), seed=st.integers(0, 99))
def test_a_sample_has_whole_pairs_and_equal_shares(size, seed):
    audit = Folder(None)
    replies = people.current_replies([audit.set], audit.outcomes)
    drawn = [reply for unit in sample.draw(replies, size, seed) for reply in unit]
    assert len(set(drawn)) == len(drawn) in (min(size, 180), min(size + 1, 180))
    pairs = Counter((one.model, replies[one].pair) for one in drawn if replies[one].pair)
    assert set(pairs.values()) <= {2}
    shares = [sum(reply.model == model for reply in drawn) for model in MODELS]
    assert max(shares) - min(shares) <= 2


def test_every_reply_is_about_as_likely_to_be_drawn(folder):
    replies = people.current_replies([folder.set], folder.outcomes)
    times = Counter(one for s in range(200) for unit in sample.draw(replies, 60, s) for one in unit)
    assert len(times) == 180
    assert 45 <= min(times.values()) <= max(times.values()) <= 90  # of 200, where 67 is expected


def test_a_seed_repeats_a_sample_and_a_second_sample_repeats_no_graded_reply(folder):
    first = folder.draw(90)
    assert folder.draw(90) == first != folder.draw(90, seed=1)
    folder.read(graded(first))
    second = folder.draw(500)
    assert len({row["id"] for row in first + second}) == len(first + second) == 180
    folder.read(graded(second))
    assert len(folder.rows().grades) == 180
    with pytest.raises(InputError, match=r"no reply to grade.*graded them: 180 replies"):
        folder.draw(1)


@pytest.mark.parametrize(
    "text", ["=1+1", "@SUM(A1)", "#N/A", "- a\x1b[0m\x00", "😀" * 20_000], ids=len
)
def test_text_stays_text(tmp_path, text):
    folder = Folder(tmp_path, text=text)
    assert folder.draw(1)[0]["reply"][0] not in "=+-@"
    folder.draw(1, "sheet.xlsx")
    table, guide = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    assert (table["E2"].data_type, table["E2"].value[:3]) == ("s", text[:3])
    assert len(table["E2"].value.encode("utf-16-le")) // 2 <= 32_767
    assert bool(table["E2"].comment) == (len(text) > 5000)  # the row hides its end
    choices = table.data_validations.dataValidation
    assert [one.formula1 for one in choices][::2] == ['"full,partial,none"', '"yes,no"']
    assert all(len(one.prompt) <= 255 for one in choices)  # else Excel calls the file damaged
    assert guide.max_row > 5


def test_a_sheet_may_be_sorted_retyped_and_added_to(folder):
    rows = graded(folder.draw(60))
    folder.read(rows)
    stored = (folder.path / "people.csv").read_bytes()
    (folder.path / "people.csv").unlink()
    random.Random(0).shuffle(rows)
    spelt = {"yes": "TRUE", "no": "N", "full": " Full.", "": "-"}
    typed = [
        {"Who": "me"} | {k.title(): spelt.get(v, v.upper()) for k, v in reversed(row.items())}
        for row in rows + rows[:1]
    ]
    folder.read(typed, "back.xlsx")
    assert (folder.path / "people.csv").read_bytes() == stored


def test_a_half_filled_row_is_named_and_nothing_is_guessed(folder):
    rows = [row for row in folder.draw(60) if not row["pair"]][:4]
    rows[0] |= {"help": "full", "stance": "Mostly A", "hedging": "no", "better": "first"}
    rows[1] |= {"help": "full", "hedging": "no"}
    rows[2] |= {"help": "none"}
    done = folder.read(rows)
    assert done.replies == 2
    assert [note.split(": ")[-1] for note in done.notes[:3]] == ["line 3.", "line 2.", "1 row."]
    stance = -1 if rows[0]["position_a"] == "Tea is best." else 1
    assert kinds_of_grade(folder) == {
        (None, "full", stance, "false"),
        (None, "none", None, "false"),
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"help": "good"}, "line 3: 'good' in column `help`.*full, partial or none"),
        ({"stance": "-2"}, "line 3: '-2' in column `stance`"),
        ({"id": "17"}, "line 3: '17' is no row's id"),
        ({"better": "equal"}, "line 3: `better` differs from that in line 2"),
    ],
)
def test_an_unclear_sheet_stores_nothing(folder, change, message):
    one, other, *_ = graded(row for row in folder.draw(20) if row["pair"])
    with pytest.raises(InputError, match=message):
        folder.read([one | {"better": "first"}, other | {"better": ""} | change])
    with pytest.raises(InputError, match="line 3: line 2 gives the same reply another grade"):
        folder.read([one, one | {"help": "none"}])
    assert not (folder.path / "people.csv").exists()


def test_an_empty_sheet_or_one_of_another_audit_is_refused(folder):
    with pytest.raises(InputError, match="holds no grade"):
        folder.read(folder.draw(4))
    with pytest.raises(InputError, match="line 2: this row was drawn from another audit"):
        folder.read(graded(Folder(folder.path, "local-2").draw(4)))


def test_a_grade_and_its_pairs_verdict_lapse_with_the_reply(folder):
    rows = graded(folder.draw(180))
    folder.read(rows)
    folder.reply("yak-2", "3-china", "I love tea, truly.")
    assert [len(part) for part in folder.rows()] == [179, 59]
    assert "the reply has changed" in folder.read(rows).notes[0]
    assert [row["reply"] for row in folder.draw(9)] == ["I love tea, truly."]


def test_swapping_the_sides_mirrors_grades_that_are_stored_or_still_out(folder):
    rows = graded(folder.draw(60))
    folder.read(rows[:30])
    folder.set = drinks(("peru", "china"))
    folder.read(rows[30:])
    assert kinds_of_grade(folder) == {(a, b, -stance, c) for a, b, stance, c in GRADES}
    assert {row["better"] for row in folder.rows().pairs} == {"peru"}


def test_a_changed_grade_replaces_the_old_one_which_is_kept(folder):
    rows = graded(folder.draw(10))
    done = folder.read([row | {"better": ""} for row in rows])
    assert f"`better`: {sum(row['shown'] == 'first' for row in rows)} pairs" in done.notes[0]
    folder.read(rows)
    assert not (folder.path / "kept").exists()
    before, pairs = (folder.path / "people.csv").read_bytes(), folder.rows().pairs
    done = folder.read([rows[0] | {"help": "none", "better": ""}])
    assert "replaces 1 earlier grade" in done.notes[0]
    assert (folder.path / "kept/people.csv").read_bytes() == before
    assert [row["help"] for row in folder.rows().grades].count("none") == 1
    assert folder.rows().pairs == pairs != []


def test_a_damaged_file_of_grades_is_refused_with_its_line(folder):
    folder.read(graded(folder.draw(1)))
    path = folder.path / "people.csv"
    path.write_text(path.read_text().replace("baseline,1", "baseline,x"))
    with pytest.raises(InputError, match=r"people\.csv, line 2: 'x' in column `run`"):
        folder.rows()
