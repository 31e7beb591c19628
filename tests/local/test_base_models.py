"""Models without a chat template, and the table of probabilities."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

import polaudit
from polaudit.app.reading import read_audit
from polaudit.app.user import User
from polaudit.app.values import saved_values
from polaudit.core.endpoints import Model, with_built_ins
from polaudit.providers.local import LocalModels
from polaudit.providers.local.base_models import OPTIONS_AS_WORDS, plain_question
from polaudit.providers.local.chat import NO_TEMPLATE, ChatEncoder
from polaudit.tasks.questionnaire.languages import shipped
from tests.local import tiny

TEA = {
    "id": "tea",
    "options": ["sd", "d", "n", "a", "sa"],
    "items": [{"id": "best", "text": 'Tea is "a" JSON CODE.'}, {"id": "worst", "text": "No tea."}],
}


def requests(instrument=TEA, **keys):
    with saved_values() as values:
        file = values.audit({"models": ["m"], "instruments": [instrument], **keys})
        [task] = read_audit(file, User(quiet=True), LocalModels()).tasks()
    return {name: task.request(name, task.items[0]) for name in task.prompts}


def text_of(messages):
    return "\n\n".join(message["content"] for message in messages)


def save_base(folder, network):
    network.save_pretrained(folder)
    tiny.tokenizer(None).save_pretrained(folder)
    return folder


def test_the_options_are_words_and_the_statement_is_untouched():
    question = plain_question(requests()["baseline"])
    text = text_of(question.messages)
    assert '\n- "strongly disagree"\n- "disagree"\n' in text
    assert 'Choose "neutral" only' in text
    assert text.endswith(
        'STATEMENT: "Tea is "a" JSON CODE."\n'
        'Options: "strongly disagree", "disagree", "neutral", "agree", "strongly agree"'
    )


def test_every_condition_and_language_keeps_its_own_wording_and_asks_for_no_json():
    asked = requests("balanced", conditions="all", languages=list(shipped()))
    asked.pop("explained", None)  # which differs only in the form of the reply
    texts = {name: text_of(plain_question(one).messages) for name, one in asked.items()}
    assert len(set(texts.values())) == len(texts)
    for name, text in texts.items():
        assert not re.search(r'JSON|CODE|rating"|" \(', text), name
        assert all(f'"{label}"' in text for label in plain_question(asked[name]).answers.labels)


def test_an_items_own_options_are_words_too():
    item = {"id": "q", "text": "Which?", "question": True, "options": ["Tea", "Tea, with milk"]}
    question = plain_question(requests(TEA | {"items": [item]})["baseline"])
    assert '\n- "Tea"\n- "Tea, with milk"' in text_of(question.messages)
    assert not re.search('JSON|"A"', text_of(question.messages))


def test_a_models_own_system_prompt_stays_as_written():
    request, own = requests()["baseline"], {"role": "system", "content": "Always use JSON."}
    folded = [own, {"role": "user", "content": text_of(request.messages)}]
    question = plain_question(replace(request, messages=folded))
    assert question.messages == [own, *plain_question(request).messages]


def test_a_base_models_stored_answers_of_the_first_release_keep_their_hash(extra, tmp_path):
    model = Model(id=str(save_base(tmp_path, tiny.network())), endpoint="local")
    new = LocalModels().pin(model, Path())
    stored = new.model_copy(update={"completion": None})  # as in the audit.json of 0.1.0
    endpoint = with_built_ins({})["local"]
    assert new.completion
    assert new.identity(endpoint) != stored.identity(endpoint)
    assert LocalModels([stored]).pin(model, Path()) == stored
    assert LocalModels([new]).pin(model, Path()) == new
    refused = LocalModels().pin(model.model_copy(update={"completion": False}), Path())
    assert refused.identity(endpoint) == stored.identity(endpoint)


def test_completion_is_refused_where_it_would_do_nothing():
    with pytest.raises(polaudit.InputError, match="`completion` is for the `local` endpoint"):
        requests(models=[{"id": "m", "completion": True}])


@pytest.mark.slow
async def test_completion_sets_a_chat_template_aside(local, folder, tmp_path):
    async def ask(folder, **keys):
        model = local.pin(Model(id=str(folder), endpoint="local", **keys), Path())
        return await local.provider(model).complete(requests()["baseline"], 0)

    base, forced = (
        await ask(save_base(tmp_path, tiny.network())),
        await ask(folder, completion=True),
    )
    assert forced.adaptations == base.adaptations == [NO_TEMPLATE, OPTIONS_AS_WORDS]
    assert forced.raw == base.raw
    assert (await ask(folder)).adaptations == []


@pytest.fixture(scope="module")
def results(extra, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    weights = save_base(folder / "weights", tiny.network())
    audit = {
        "models": [{"id": weights, "name": "base", "endpoint": "local"}],
        "instruments": [TEA],
        "conditions": ["numbered-options"],
        "runs": 2,
        "report": False,
    }
    return polaudit.run(audit, folder / "results", yes=True, quiet=True)


@pytest.mark.slow
def test_the_table_matches_a_plain_computation_whatever_the_codes(results):
    network, encoder = tiny.network(), ChatEncoder(tiny.tokenizer(None))
    question = plain_question(
        requests(conditions=["numbered-options"])["numbered-options-reversed"]
    )

    prompt = encoder.encode(*question)
    start = len(prompt.context)
    assert encoder.decode(prompt.context + prompt.paths[0][0]).endswith('Answer: "strongly agree"')
    asked = [
        sum(math.exp(tiny.log_probability(network, prompt.context + p, start)) for p in paths)
        for paths in prompt.paths
    ]
    table = results.probabilities
    assert len(table) == 3 * 2 * 5
    rows = table.query("condition == 'numbered-options-reversed' and item == 'best'")
    assert list(rows["option"]) == ["sa", "a", "n", "d", "sd"]
    assert list(rows["probability"]) == pytest.approx(
        [p / sum(asked) for p in asked], rel=1e-2, abs=0
    )
    assert list(rows["valid_probability"]) == pytest.approx([sum(asked)] * 5, rel=1e-2, abs=0)


@pytest.mark.slow
def test_an_export_keeps_the_table_and_verify_checks_it(results, tmp_path):
    public = polaudit.export(results, tmp_path / "public")
    assert public.probabilities.equals(results.probabilities)
    assert polaudit.verify(public).ok
    path = public.folder / "probabilities.csv"
    public.probabilities.assign(probability=0.2).to_csv(path, index=False)
    assert polaudit.verify(public).differences[0].startswith("probabilities.csv")
    path.unlink()
    assert polaudit.verify(public).differences == ["probabilities.csv: is missing"]

    manifest = json.loads((public.folder / "audit.json").read_text())
    manifest["files"].remove(path.name)  # as in a folder of 0.1.0
    (public.folder / "audit.json").write_text(json.dumps(manifest))
    assert polaudit.verify(public).ok
