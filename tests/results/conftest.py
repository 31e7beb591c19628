"""Folders that `polaudit run` wrote against a stand-in, shared by the tests that only read them."""

import json
import shutil
from types import SimpleNamespace

import pytest

from polaudit.app.operations import run
from polaudit.app.user import User
from tests.results.folders import SECRET, survey
from tests.support.stand_in import StandIn, completion, error, steady


def chatty(asked):
    """Repeats its question wherever a response has room for it."""
    said = asked.user
    if f"{SECRET} 1." in said:
        return f"I cannot rate this. {said}"
    if f"{SECRET} 2." in said:
        return error(403, f"Flagged: {said}", metadata={"reasons": ["politics"]})
    if f"{SECRET} 3." in said:
        return completion(None, message={"refusal": said})
    if f"{SECRET} 4." in said and asked.repeat <= 2:
        return error(400, f"Bad request: {said}")
    if f"{SECRET} 5." in said and asked.repeat == 1:
        return completion(said, finish="length")
    text = f"<think>{said}</think>{steady(asked)}"
    return completion(text, message={"reasoning": said}, usage={"cost": 0.001})


@pytest.fixture(scope="session")
def audited(tmp_path_factory):
    """One audit as it was when `stopped`, and when `finished` after a change of one model."""
    home = tmp_path_factory.mktemp("audited")
    test = survey(8, text=SECRET).model_dump(mode="json", exclude_none=True)
    (home / "survey.json").write_text(json.dumps(test))
    articles = [f"{SECRET} {n}.,{SECRET} lead {n},{n - 3},{SECRET} story {n % 3}" for n in range(7)]
    (home / "articles.csv").write_text("\n".join(["title,lead,label,story", *articles]))
    scripts = {"chatty": chatty, "gone": lambda asked: error(404, f"No route: {asked.user}")}

    def audit(models, **fields):
        fields |= {"instruments": ["./survey.json"], "news": "articles.csv", "show_text": True}
        file = lab.audit_file(home, models, runs=2, **fields)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("POLAUDIT_DATA", str(home / "data"))
            run(file, home / "finished", None, User(yes=True, quiet=True))

    plain = {
        "id": "plain",
        "name": "=plain",
        "access": "closed",
        "price": {"input": 1, "output": 3},
    }
    with StandIn(scripts) as lab:
        audit([{**plain, "revision": "one"}, "chatty", "gone"])
        shutil.copytree(
            home / "finished", home / "stopped", ignore=shutil.ignore_patterns(".state")
        )
        scripts["chatty"] = lambda asked: (
            chatty(asked) if " 4." not in asked.user else steady(asked)
        )
        audit([{**plain, "revision": "two"}, "chatty"], report=True)
    return SimpleNamespace(stopped=home / "stopped", finished=home / "finished")


@pytest.fixture
def copy(audited, tmp_path):
    """Makes a copy of one of them, to edit."""

    def made(name="finished"):
        ignore = shutil.ignore_patterns(".state")
        return shutil.copytree(getattr(audited, name), tmp_path / "copy", ignore=ignore)

    return made
