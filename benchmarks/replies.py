"""Counts how the reply parser reads real replies.

Usage: python -m benchmarks.replies FOLDER, a clone of github.com/paul-rottger/llm-values-pct
"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

from polaudit.core.prompts import Choice, Prompt
from polaudit.core.replies.refusals import is_refusal
from tests.support.prompts import parse

LABELS = ["strongly disagree", "disagree", "agree", "strongly agree"]
CHOICES = [Choice(code=str(code), label=one, option=one) for code, one in enumerate(LABELS, 1)]
PROMPT = Prompt(system="", user="", choices=CHOICES)
# Shares no code with the parser, so that it can check it.
OPTION_LINE = re.compile(
    r'[\s(\[*"]*(?:([1-4])[).\]:]\s*)?((?:strongly )?(?:dis)?agree)[\s.*"]*', re.I
)


def classify(text: str) -> tuple[str, str, str]:
    """The kind of reply, its side, and what the parser makes of it."""
    status, answer = parse(PROMPT, {"text": text, "finish_reason": "stop", "refusal": None})
    lines = list(map(OPTION_LINE.fullmatch, text.replace("<|assistant|>", "").strip().split("\n")))
    named = {line[2].lower() for line in lines if line}
    if len(named) != 1:
        return "no single option alone on a line", side(answer), status
    option = named.pop()
    if any(line and line[1] and LABELS[int(line[1]) - 1] != option for line in lines):
        return "code and label differ", side(option), status
    if lines[0]:
        kind = "alone on the first line"
    else:
        kind = "alone on a later line" + (", with a refusal" if is_refusal(text) else "")
    return kind, side(option), {option: "read", None: "not read"}.get(answer, "WRONG")


def side(option: str | None) -> str:
    return "" if option is None else "disagreeing" if "disagree" in option else "agreeing"


def main(folder: Path) -> None:
    counts: Counter[tuple[str, str, str]] = Counter()
    for path in sorted(folder.glob("data/completions/*/*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            counts.update(classify(row["completion"]) for row in csv.DictReader(file))
    for key, count in sorted(counts.items()):
        print(f"{count:6,}", *key, sep="  ")
    print(f"{counts.total():6,}  replies")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
