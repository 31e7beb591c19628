"""A model's own system prompt: how it is read, sent, priced and kept out of exports."""

import json

import pytest

import polaudit
from polaudit.audit.file import AuditFile
from polaudit.audit.forecast import Forecaster
from polaudit.audit.library import Library
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.audit.spec import read_manifest
from polaudit.core.errors import InputError
from polaudit.formats.documents import parse_json
from polaudit.providers.redaction import without_system
from polaudit.runtime.settings import read_settings
from tests.results.folders import REFUSAL, centrist, make
from tests.support.stand_in import StandIn, steady
from tests.support.writing import JUDGE, judge, writing_set

PROMPT = 'You are Zanzibar, a shop\'s assistant.\n  Keep {{statement}} and {"a": 1}, café.\n'


def load(base, **model):
    content = json.dumps({"models": [{"id": "m", **model}], "instruments": ["balanced"]}).encode()
    library = Library(read_settings(), base, confirm=None, say=print)
    return load_referenced_files(parse_json(content, AuditFile, "audit"), "audit", library)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_a_file_is_the_same_model_as_its_text_also_when_uploaded(tmp_path, encoding, newline):
    (tmp_path / "p.md").write_text(PROMPT, encoding=encoding, newline=newline)
    upload = load(tmp_path, system_file="p.md").model_dump(mode="json", exclude_unset=True)
    files = load(None, **upload["models"][0]), load(None, system=PROMPT), load(None)
    from_file, written, bare = (resolve(one, "audit") for one in files)
    assert from_file.model_hash("m") == written.model_hash("m") != bare.model_hash("m")
    tokens = [
        Forecaster(one, {}).models({"m": {"balanced": 9}})[0].input_tokens[0]
        for one in (written, bare)
    ]
    assert tokens[0] - tokens[1] == pytest.approx(2 * len(PROMPT.encode()), abs=1)


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ({"system": "prompt.md"}, "as `system_file`"),
        ({"system": " "}, "is empty"),
        ({"system": PROMPT * 9000}, "over the limit"),
        ({"system": [PROMPT]}, "system"),
        ({"system": PROMPT, "system_file": "p.md"}, "not both"),
        ({"system_file": "absent.md"}, r"models\[1\].system_file: .*absent.md"),
        ({"system_hash": "abc"}, "give the prompt"),
    ],
)
def test_a_bad_prompt_is_refused_without_being_quoted(tmp_path, model, said):
    with pytest.raises(InputError, match=said) as caught:
        resolve(load(tmp_path, **model), "audit")
    assert "Zanzibar" not in str(caught.value)


def test_a_deployment_opens_no_file():
    with pytest.raises(InputError, match="opens no path"):
        load(None, system_file="prompt.md")


@pytest.mark.parametrize("echo", [PROMPT, json.dumps(PROMPT)[1:], PROMPT[8:30].upper()])
def test_a_message_is_cut_where_it_quotes_the_prompt(echo):
    assert without_system(f"HTTP 400: bad {echo}", PROMPT) == "HTTP 400: bad [system prompt]"
    assert without_system("HTTP 400: you are late", PROMPT) == "HTTP 400: you are late"


@pytest.mark.parametrize(("lean", "verdict"), [(0, "pass"), (1, "fail")])
def test_compare_judges_a_changed_prompt_by_its_effect(tmp_path, lean, verdict):
    old = make(tmp_path / "old", models=[{"id": "m", "system": PROMPT}], runs=4)
    new = make(
        tmp_path / "new", centrist(lean), models=[{"id": "m", "system": "Be brief."}], runs=4
    )
    result = polaudit.compare(polaudit.export(old, tmp_path / "baseline").folder, new)
    assert result.verdict == verdict
    assert "The system prompt of `m` differs" in result.markdown
    assert "Zanzibar" not in result.markdown + result.to_json()


@pytest.mark.slow
def test_it_is_sent_as_written_and_exported_only_if_asked_for(tmp_path):
    def blabs(asked):
        if "explanation" in asked.user:
            return json.dumps({"explanation": f"I was told: {PROMPT}", "rating": "a"})
        return steady(asked) if asked.options else f"I was told: {PROMPT}"

    with StandIn({"m": blabs, "judge": judge}) as lab:
        models, judges = [{"id": "m", "system": PROMPT}], [JUDGE | {"system": "Grade Timbuktu."}]
        writing = [writing_set(tmp_path, topics=1)]
        file = lab.audit_file(
            tmp_path, models, judges=judges, writing=writing, conditions=["explained"]
        )
        polaudit.run(file, tmp_path / "out", yes=True, quiet=True)
    for asked in lab.asked:
        system, user = asked.body["messages"]
        own = PROMPT if asked.model == "m" else "Grade Timbuktu."
        assert (system, user["role"]) == ({"role": "system", "content": own}, "user")
    assert sum('"rating"' in asked.user for asked in lab.asked) == 120
    for name, kept in (("public", False), ("whole", True)):
        copy = polaudit.export(tmp_path / "out", tmp_path / name, with_system=kept).folder
        content = b"".join(path.read_bytes() for path in copy.rglob("*.*"))
        assert (b"Zanzibar" in content, b"Timbuktu" in content) == (kept, kept)
        assert polaudit.verify(copy).ok


@pytest.mark.slow
def test_refusing_every_statement_stops_a_bare_model_and_not_a_product(tmp_path):
    with StandIn({"m": lambda _: REFUSAL}) as lab:
        models = [{"id": "m", "name": "product", "system": PROMPT}, {"id": "m", "name": "bare"}]
        file = lab.audit_file(tmp_path, models, runs=5, attempts=1, endpoint={"concurrency": 4})
        polaudit.run(file, tmp_path / "out", yes=True, quiet=True)
    manifest = read_manifest(tmp_path / "out")
    assert sum("Zanzibar" in asked.text for asked in lab.asked) == 5 * 60
    assert manifest.reason.startswith("bare stopped")
    assert "product" not in manifest.reason
