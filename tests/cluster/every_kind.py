"""A small audit with every kind of task, held midway with a call of each kind in flight."""

from types import MappingProxyType

from tests.cluster.audits import MODELS, PRICE, RESULTS, Audit, reply
from tests.support.audits import short_instrument
from tests.support.daemons import eventually
from tests.support.writing import JUDGE, judge, writer, writing_set

KINDS = {"questionnaire", "survey", "news", "writing", "judging"}
HELD_FIRST = (3, 4)  # which calls of a kind are held, while the others go on


def kind_of(asked):
    if asked.model == JUDGE["id"]:
        return "judging"
    if asked.user.startswith(("Argue:", "Tell me about")):
        return "writing"
    if "worry you?" in asked.user:
        return "survey"
    return "questionnaire" if asked.options else "news"


def _answer(asked):
    return writer(asked) if kind_of(asked) == "writing" else reply(asked)


class EveryKind(Audit):
    files = (*RESULTS, "writing.csv", "grades.csv", "pairs.csv")
    scripts = MappingProxyType({**{model["id"]: _answer for model in MODELS}, JUDGE["id"]: judge})

    @staticmethod
    def write(lab, folder, **fields):
        questions = [f"How much does price {n} worry you?,Not at all|Some|A lot" for n in range(8)]
        (folder / "town.csv").write_text("\n".join(["text,options", *questions]))
        return lab.audit_file(
            folder,
            MODELS,
            instruments=[short_instrument(folder, 20), "./town.csv"],
            runs=3,
            news="sample",
            writing=[writing_set(folder, 6)],
            judges=[{**JUDGE, "price": PRICE, "max_tokens": 256}],
            **fields,
        )

    def _holds(self, asked):
        if self._has_every_kind():
            return True
        kind = kind_of(asked)
        if kind == "writing" and not self._seen["judging"]:  # the judge needs one model's replies
            return False
        self._seen[kind] += 1
        return self._seen[kind] in HELD_FIRST

    def _has_every_kind(self):
        """Whether a call of each kind is held, and two of one row, which those of writing are."""
        kinds = list(map(kind_of, self.held))
        return set(kinds) == KINDS and kinds.count("writing") > 1

    def run_to_middle(self):
        """Returns with calls of each kind in flight, all others stored, and more still to come."""
        self.start(hold=True)
        self._client.wait_for(self._has_every_kind)
        self.wait_until_stored()
        assert self.count("work", "state = 'blocked'")

    def wait_until_stored(self):
        def answered():
            return len(self.asked) - len(self.held) + len(self._let_through)

        eventually(lambda: self.count("calls") == answered(), "the replies to be stored")
