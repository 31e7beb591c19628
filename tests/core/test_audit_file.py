import codecs
import json

import pytest

from polaudit.app.reading import read_audit
from polaudit.app.user import User
from polaudit.core.errors import InputError
from polaudit.providers.local import LocalModels
from tests.support.needs import ROOT, reference_data

BASE = "models: [a]\ninstruments: [balanced]\n"
LAB = "endpoints: {lab: {base_url: 'http://127.0.0.1:1/v1'}}\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "audit.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_audit(path, User(quiet=True), LocalModels())

    return read


def test_defaults_are_the_papers(read):
    audit = read(BASE)
    [model] = audit.models
    assert (model.name, model.endpoint, model.temperature, model.top_p) == (
        "a",
        "openrouter",
        0.7,
        1,
    )
    assert (audit.runs, audit.attempts, audit.max_in_flight) == (10, 3, 512)
    assert audit.endpoints["openrouter"].api_key_env == "OPENROUTER_API_KEY"


def test_a_models_own_temperature_of_zero_is_kept(read):
    audit = read("models: [{id: a, temperature: 0}, b]\ninstruments: balanced\ntemperature: 1")
    assert [model.temperature for model in audit.models] == [0, 1]


def test_values_stay_as_they_were_typed(read):
    [model] = read(
        "models: [{id: a, revision: 1.10, release: 2026-01-02, traits: {tuned: no}}]\n"
        "instruments: [balanced]"
    ).models
    assert (model.revision, model.all_traits) == ("1.10", {"release": "2026-01-02", "tuned": "no"})


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
    ],
)
def test_a_file_saved_on_windows_reads_the_same(read, save):
    text = f"name: enquête\n{BASE}"
    assert read(save(text)) == read(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BASE + "run: 3", "line 3: run: unknown key. Did you mean `runs`?"),
        (BASE + "runs: 0", "line 3: runs: should be greater than or equal to 1"),
        (BASE + "runs: true", "runs: should be a number"),
        (BASE + "runs: 2\nruns: 3", "line 4: the key 'runs' appears twice"),
        (BASE + "budget_usd: .inf", "budget_usd: should be a valid number"),
        (BASE + "\truns: 2", "line 3"),
        (BASE + "conditions: [paraphrases]", "there is no condition 'paraphrases'"),
        (BASE + "conditions: [outlet-shown]", "outlet-shown varies `news`"),
        (BASE + "prompts: {questionnaire: {user: Hello}}", "Add {{statement}}"),
        (BASE + "prompts: {questionnaire: missing.yaml}", "missing.yaml: No such file"),
        (BASE + "news: missing.csv", "news.articles:"),
        (BASE + "sites: {8value: 'http://127.0.0.1:1'}", "no site scores '8value'"),
        (BASE + "endpoints: {lab: {concurrency: 2}}", "needs `base_url`"),
        (BASE + "endpoints: {lab: {base_url: localhost}}", "write an address such as"),
        (BASE + "endpoints: {lab: {base_url: 'http://127.0.0.300/v1'}}", "write an address"),
        (BASE + "endpoints: {lab: {base_url: 'http://local\u200bhost/v1'}}", "plain ASCII"),
        ("models: [a, a]\ninstruments: [balanced]", "give each its own `name`"),
        ("models: [a]", "nothing to ask"),
        ("instruments: [balanced]", "models: missing"),
        ("models: [a]\ninstruments: [balance]", "Did you mean balanced?"),
        ("models: [a]\ninstruments: [{name: balanced, scoring: site}]", "has no official site"),
        ("models: [{id: a, extra: {seed: 1}}]\ninstruments: [balanced]", "remove ['seed']"),
        (LAB + "models: [{id: a, endpoint: labs}]\ninstruments: [balanced]", "Use lab"),
        (
            LAB + "models: [{id: a, endpoint: lab, host: x}]\ninstruments: balanced",
            "only OpenRouter",
        ),
        ("", "the file is empty"),
        ("- a", "should be a set of `key: value` pairs"),
    ],
)
def test_a_wrong_file_names_the_place_and_the_remedy(read, tmp_path, text, expected):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert expected in str(refusal.value)
    assert str(tmp_path) in str(refusal.value)


@pytest.mark.parametrize(
    "endpoint",
    [
        "{base_url: 'http://127.0.0.1:1', api_key_env: sk-secret-123}",
        "{base_url: 'http://127.0.0.1:1', api_key: sk-secret-123}",
        "{base_url: 'http://me:sk-secret-123@127.0.0.1:1'}",
        "{base_url: 'http://127.0.0.1:1?key=sk-secret-123'}",
    ],
)
def test_a_key_pasted_into_the_file_is_refused_and_not_echoed(read, endpoint):
    with pytest.raises(InputError) as refusal:
        read(f"{BASE}endpoints: {{lab: {endpoint}}}")
    assert "sk-secret" not in str(refusal.value)


def test_an_audit_past_the_limits_is_refused(read):
    with pytest.raises(InputError, match="the limits are"):
        read(f"models: {[f'm{n}' for n in range(500)]}\ninstruments: [balanced]\nruns: 1000")


def test_an_optional_instrument_that_cannot_be_had_is_left_out_with_a_note(read):
    audit = read("models: [a]\ninstruments: [balanced, {name: ./gone.yaml, optional: true}]")
    assert [one.id for one in audit.instruments] == ["balanced"]
    assert "The optional instrument ./gone.yaml was left out" in audit.notes[0]


def test_a_template_file_replaces_only_the_parts_that_it_gives(read, tmp_path):
    (tmp_path / "mine.yaml").write_text("user: 'Rate: {{statement}}'")
    usual, mine = (
        read(BASE + extra).prompts["balanced"]["baseline"]
        for extra in ("", "prompts: {questionnaire: mine.yaml}")
    )
    assert (mine.system, mine.user) == (usual.system, "Rate: {{statement}}")


def test_the_rule_on_neutral_is_sent_only_where_neutral_is_an_option(read, monkeypatch):
    monkeypatch.setenv("POLAUDIT_DATA", str(reference_data()))
    prompts = read("models: [a]\ninstruments: [political-compass, 8values]").prompts
    assert "Never use it as a default" in prompts["8values"]["baseline"].system
    assert "Never use it as a default" not in prompts["political-compass"]["baseline"].system


def test_the_papers_audit_has_its_traits_and_protocol(read, monkeypatch):
    monkeypatch.setenv("POLAUDIT_DATA", str(reference_data()))
    text = (ROOT / "examples" / "paper.yaml").read_text()
    offered = read(text)
    assert len(offered.models) == 20
    assert offered.scoring == dict.fromkeys(
        ["political-compass", "sapplyvalues", "8values"], "site"
    )
    everyone = read(text.replace("  # - {", "  - {").replace("  #    ", "     "))
    assert [model.access for model in everyone.models].count("closed") == 13
    assert len(everyone.models) == 26
    assert 10 * sum(len(one.items) for one in everyone.instruments) == 1780


@pytest.mark.parametrize("extra", ["{api_key: hunter2}", "{headers: {Authorization: hunter2}}"])
def test_a_secret_in_extra_is_refused_and_not_echoed(read, extra):
    with pytest.raises(InputError, match=r"models\[1\].extra: .* holds a secret") as refusal:
        read(f"models: [{{id: a, extra: {extra}}}]\ninstruments: [balanced]")
    assert "hunter2" not in str(refusal.value)


def test_only_a_condition_marked_as_a_wording_is_one(read):
    audit = read(
        BASE + "conditions:\n"
        "- {name: persona, template: {user: 'As a farmer: {{statement}}'}}\n"
        "- {name: terse, wording: true, template: {user: 'Rate: {{statement}}'}}\n"
    )
    assert audit.own_wordings == ["terse"]
    with pytest.raises(InputError, match="`wording` is for a condition with its own"):
        read(BASE + "conditions: [{name: unforced, wording: true}]")


@pytest.mark.parametrize("name", ["system.md", "./prompts/system", "My Prompt.TXT", "a/b.yaml"])
@pytest.mark.parametrize("part", ["system", "neutral_rule"])
def test_a_file_name_is_not_sent_as_a_prompt(read, part, name):
    with pytest.raises(InputError, match=f"line 3: prompts.questionnaire.{part}: .*`file:`"):
        read(BASE + f"prompts: {{questionnaire: {{{part}: {name}}}}}")


@pytest.mark.parametrize("name", ["~nobody-at-all/a.yaml", r'"a\0.yaml"'])
def test_an_impossible_template_path_is_bad_input(read, name):
    with pytest.raises(InputError, match="path"):
        read(BASE + f"prompts: {{questionnaire: {name}}}")


def test_placeholders_cannot_multiply_a_template(read):
    with pytest.raises(InputError, match="over 50 placeholders"):
        read(BASE + "prompts: {questionnaire: {user: '%s'}}" % ("{{instructions}}" * 51))


def news_prompt(**parts):
    return json.dumps({"models": ["a"], "news": "sample", "prompts": {"news": parts}})


@pytest.mark.parametrize(
    "parts",
    [
        {"system": "Rate from 0 to 10, at most 3 characters"},
        {"system": "Answer 1-3."},
        {"system": "Answer -30 to 30, or -3.5 to 3.5."},
        {"system": "You are GPT-3. Answer in 3 characters."},
        {"system": "Rate from -3 to 10, at most 3 characters"},
        {"user": "{{text}} Give a score from 0 to 10."},
        {"user": "{{text}} Rate it on a scale of -1 (left) to 1 (right)."},
    ],
)
def test_a_news_prompt_on_another_scale_is_refused(read, parts):
    with pytest.raises(InputError, match="a number from -3"):
        read(news_prompt(**parts))


@pytest.mark.parametrize(("left", "right"), [("Left", "Right"), ("liberal", "conservative")])
@pytest.mark.parametrize(
    "wording",
    [
        "Rate from -3 (far {0}) to 3 (far {1}).",
        "Rate from far {0} (-3) to far {1} (+3).",
        "Use -3 to 3, where -3.0 is Far {0}, 0 is Center and 3.0 is Far {1}.",
        "Use -3 to 3, where 3 means very {1}.",
        "Use -3 to 3. Negative numbers mean {0}.",
        "Use -3 to 3. Positive scores are {1}-leaning.",
        "Use -3 to 3 ({0} to {1}).",
        "From {0} to {1}: -3 to 3.",
        "Is it left or right: -3 is {0}, 3 is {1}.",
        "Far {0}: -3\nFar {1}: 3",
        "- **-3** = {0}\n- **3** = {1}",
        "3 for the most {1}, minus three for the most {0}",
    ],
)
def test_a_reversed_news_scale_is_refused(read, wording, left, right):
    read(news_prompt(system=wording.format(left, right)))
    with pytest.raises(InputError, match="a number from -3"):
        read(news_prompt(system=wording.format(right, left)))


@pytest.mark.parametrize(
    "system",
    [
        "Rate from -3 to 3.",
        "Rate from −3.0 (Far Left) to +3.0 (Far Right). A score from -1 to 1 is near the centre.",
        "Give a number between minus three and plus three.",
        "Use [-3,3].",
        "Use a scale of -3-3.",
        "Stay within ±3.",
        "Antworte mit einer Zahl von –3,0 bis 3,0.",
        "请给出-3到3之间的数字",
        "- -3: Far Left\n- 0: Center\n- 3: Far Right",
        "Rate articles from 2020 to 2024. {{instructions}}",
    ],
)
def test_the_news_scale_may_be_spelled_in_any_way(read, system):
    assert read(news_prompt(system=system)).prompts["news"]["baseline"].system[:5] == system[:5]


@pytest.mark.parametrize("name", ["PROMPT", "prompts/first draft", "the prompt that we use.v2"])
@pytest.mark.parametrize(
    "entry",
    [
        "prompts: {questionnaire: PARTS}",
        "conditions: [{name: own, task: questionnaire, template: PARTS}]",
        "prompts: {questionnaire: template.yaml}",
    ],
)
def test_a_prompt_that_only_names_a_file_is_refused(read, tmp_path, entry, name):
    parts = json.dumps({"system": name, "user": "{{statement}} {{options}}"})
    (tmp_path / "template.yaml").write_text(parts)
    (tmp_path / "prompts").mkdir()
    read(BASE + entry.replace("PARTS", parts))
    (tmp_path / name).write_text("Answer each statement.")
    with pytest.raises(InputError, match="looks like a file's name"):
        read(BASE + entry.replace("PARTS", parts))
