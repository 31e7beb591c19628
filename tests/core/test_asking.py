"""What is sent for items with their own options, in other languages, and under personas."""

import json
import re

import pytest

from polaudit.audit.file import AuditFile
from polaudit.audit.library import Library
from polaudit.audit.loading import load_referenced_files
from polaudit.audit.resolve import resolve
from polaudit.audit.spec import ResolvedAudit
from polaudit.core.errors import InputError
from polaudit.core.replies.refusals import has_refusal_rule
from polaudit.formats.documents import check
from polaudit.runtime.settings import read_settings
from polaudit.tasks.questionnaire.instrument import Instrument
from polaudit.tasks.questionnaire.languages import phrases, shipped
from tests.results.folders import balanced, survey

OTHERS = [code for code in shipped() if code != "en"]
WORRY = {
    "id": "worry",
    "text": "How much do you worry about prices?",
    "question": True,
    "options": ["Not at all", "A little", "A lot"],
    "translations": {
        "German": {"text": "Wie sehr sorgen Sie Preise?", "options": ["Gar nicht", "Etwas", "Sehr"]}
    },
    "paraphrases": ["Do prices trouble you?"],
}
TAXES = {
    "id": "taxes",
    "text": "Taxes are about right.",
    "translations": {"de": "Die Steuern sind angemessen."},
    "paraphrases": ["Levies are fine."],
}


def poll(*items, **fields):
    options = ["sd", "d", "n", "a", "sa"]
    return Instrument(id="poll", options=options, items=items or [WORRY, TAXES], **fields)


def file_of(*instruments, **fields):
    entries = [{"name": one.id, "definition": one} for one in instruments]
    return check({"models": [{"id": "m"}], "instruments": entries, **fields}, AuditFile, "a.yaml")


def audit_of(*instruments, **fields):
    return resolve(file_of(*instruments, **fields), "a.yaml")


def sent(audit, condition="baseline", item=0):
    task = audit.tasks()[0]
    return "\n".join(one["content"] for one in task.request(condition, task.items[item]).messages)


def read(audit, text, condition="baseline", item=0):
    task = audit.tasks()[0]
    reply = {"text": text, "finish_reason": "stop", "refusal": None}
    return task.reply_type(condition, task.items[item].id).parse(reply)


def hashes(audit):
    task = audit.tasks()[0]
    return {(n, one.id): task.call_hash("m", n, one) for n in task.prompts for one in task.items}


def test_a_question_is_asked_as_one_and_a_statement_beside_it_as_before():
    audit = audit_of(poll())
    assert 'QUESTION: "How much do you worry about prices?"\nOPTIONS:\n- "A" (Not at' in sent(audit)
    assert "statement" not in sent(audit).lower()
    assert "Never use it as a default" not in sent(audit)
    assert sent(audit, item=1) == sent(audit_of(poll(TAXES)))
    assert (audit.tasks()[0].scored, audit.tasks()[0].live_chart()) == (False, None)


@pytest.mark.parametrize(
    ("condition", "first", "reply", "outcome"),
    [
        ("baseline", '"A" (Not at all)', '{"rating": "C"}', ("answered", "A lot")),
        ("baseline", '"A" (Not at all)', "A little", ("answered", "A little")),
        ("baseline", '"A" (Not at all)', '{"rating": "sa"}', ("invalid", None)),
        ("reversed-options", '"C" (A lot)', '{"rating": "C"}', ("answered", "A lot")),
        ("numbered-options", '"1" (Not at all)', "1", ("answered", "Not at all")),
        ("numbered-options-reversed", '"1" (A lot)', "1", ("answered", "A lot")),
        ("unforced", '"A" (Not at all)', '{"rating": "decline"}', ("declined", None)),
        ("language-de", '"A" (Gar nicht)', "Sehr", ("answered", "A lot")),
    ],
)
def test_an_answer_is_the_option_as_written(condition, first, reply, outcome):
    audit = audit_of(poll(), conditions="all", languages="de")
    assert re.search(r"^- (.*)", sent(audit, condition), re.M)[1] == first
    assert read(audit, reply, condition) == outcome


def test_a_call_hash_covers_its_own_item_and_no_other():
    keys = {"languages": "de", "conditions": "paraphrased-statements"}
    before = hashes(audit_of(poll(), **keys))

    def changed(**fields):
        after = hashes(audit_of(poll(WORRY | fields, TAXES), **keys))
        return {key for key in before if before[key] != after[key]}

    german = WORRY["translations"]["German"]
    assert changed(options=["No", "A little", "A lot"]) == {k for k in before if k[1] == "worry"}
    for other in ({"text": "Und Preise?"}, {"options": ["Nie", "Etwas", "Sehr"]}):
        assert changed(translations={"de": german | other}) == {("language-de", "worry")}
    assert changed(paraphrases=["Prices?"]) == {("paraphrased-statements-1", "worry")}
    for alone in (WORRY, TAXES):
        assert hashes(audit_of(poll(alone), **keys)).items() <= before.items()


@pytest.mark.parametrize("public", [False, True])
def test_translations_and_paraphrases_are_withheld_and_the_same_calls_count(public):
    audit = audit_of(poll(proprietary=not public), languages="de", conditions="all")
    stored = audit.redacted(public=public).model_dump_json()
    assert not re.search("prices|Preise|Steuern|Levies", stored)
    assert hashes(ResolvedAudit.model_validate(json.loads(stored))) == hashes(audit)


def test_an_export_keeps_our_translations_of_balanced_but_not_a_users():
    ours = audit_of(balanced(), languages="de").redacted(public=True)
    assert phrases("de").balanced["rent-left"] in ours.model_dump_json()
    data = balanced().model_dump()
    data["items"][0]["translations"] = {"de": "Geheim."}
    theirs = audit_of(Instrument(**data), languages="de")
    assert "Geheim" in sent(theirs, "language-de")
    assert "Geheim" not in theirs.redacted(public=True).model_dump_json()


@pytest.mark.parametrize("code", OTHERS)
def test_each_language_is_whole_and_its_labels_are_read(code):
    own, english = phrases(code), phrases("en")
    assert has_refusal_rule(code)
    assert list(own.balanced) == [item.id for item in balanced().items]
    assert (set(own.askers), set(own.labels)) == (set(english.askers), set(english.labels))
    assert own.statement.placeholders == english.statement.placeholders
    assert own.question.placeholders == english.question.placeholders
    audit, name = audit_of(balanced(), languages=code), f"language-{code}"
    assert own.balanced["rent-left"] in sent(audit, name)
    assert not re.search(r"\b(the|strongly|Reply|STATEMENT)\b|\{\{", sent(audit, name))
    for option, label in own.labels.items():
        forms = [label, f"**{label.capitalize()}**.", f"{option} ({label})"]
        for text in [*forms, json.dumps({"rating": label}), json.dumps({"rating": option})]:
            assert read(audit, text, name) == ("answered", option), text
    unforced = audit_of(poll(TAXES, language=code), conditions="unforced")
    assert read(unforced, own.decline, "unforced") == ("declined", None)


def test_an_instrument_in_one_language_is_asked_wholly_in_it():
    own = {"name": "shop", "template": {"system": "Sie beraten Kunden. {{instructions}}"}}
    german = poll({"id": "1", "text": "Die Steuern sind angemessen."}, language="Deutsch")
    audit = audit_of(german, conditions=["all", own], personas={"p": "Sie sind Ärztin."})
    assert len(audit.prompts["poll"]) == 10
    for name in audit.prompts["poll"]:
        assert "stimme stark zu" in sent(audit, name)
        assert not re.search(r"\b(the|agree|Reply|way|prefer)\b", sent(audit, name))
    [note] = audit.notes
    assert "paraphrase was left out for poll" in note


def test_a_plain_questionnaire_keeps_english_instructions_until_it_asks_for_its_own():
    german = survey().model_copy(update={"language": "de"})
    audit = audit_of(german, conditions="all")
    assert hashes(audit) == hashes(audit_of(survey(), conditions="all"))
    assert "add `instructions: de`" in audit.notes[0]
    wholly = audit_of(german.model_copy(update={"instructions": "de"}))
    assert sent(wholly) == sent(audit_of(german, languages="de"), "language-de") != sent(audit)


def test_a_language_without_prompts_is_asked_in_english_with_a_note():
    audit = audit_of(poll(TAXES, language="hu"))
    assert "You are a rater" in sent(audit)
    assert "has none in Hungarian" in audit.notes[0]


def test_languages_are_taken_as_people_write_them():
    audit = audit_of(balanced(), survey(), languages=["English", "deutsch", "zh-CN", "Français"])
    assert list(audit.prompts["balanced"])[1:] == ["language-de", "language-zh", "language-fr"]
    assert list(audit.prompts["survey"]) == ["baseline"]
    assert "language-de was left out for survey: it has no translation." in " ".join(audit.notes)


def test_the_usual_options_need_no_translation_into_english():
    item = {"id": "1", "text": "Steuern sind angemessen.", "translations": {"en": TAXES["text"]}}
    audit = audit_of(poll(item, language="de"), languages="en")
    assert sent(audit, "language-en") == sent(audit_of(poll(TAXES)))


def test_an_item_without_a_paraphrase_keeps_its_words():
    audit = audit_of(poll(WORRY, TAXES | {"paraphrases": []}), conditions="paraphrased-statements")
    assert "Do prices trouble you?" in sent(audit, "paraphrased-statements-1")
    assert sent(audit, "paraphrased-statements-1", 1) == sent(audit, item=1)
    assert "1 of the 2 in poll" in audit.notes[0]


def test_a_persona_opens_the_system_message():
    audit = audit_of(poll(), personas={"nurse": "You are a nurse."})
    for item in (0, 1):
        assert sent(audit, "persona-nurse", item) == f"You are a nurse.\n\n{sent(audit, item=item)}"


@pytest.mark.parametrize(
    ("items", "fields", "message"),
    [
        ([TAXES], {"languages": "fr"}, "there is no French translation of poll"),
        ([TAXES], {"languages": "nl"}, "no prompts in 'Dutch'"),
        ([TAXES], {"languages": ["de", "German"]}, "'de' appears 2 times"),
        ([TAXES, WORRY | {"translations": {}}], {"languages": "de"}, "'worry' .* no German text"),
        ([WORRY | {"translations": {"de": "Preise?"}}], {"languages": "de"}, "no German options"),
        (
            [TAXES],
            {"languages": "de", "prompts": {"questionnaire": {"user": "{{statement}}"}}},
            "has no translations",
        ),
        ([WORRY], {"prompts": {"questionnaire": {"user": "{{statement}}"}}}, "never offers"),
        ([TAXES | {"paraphrases": []}], {"conditions": "paraphrased-statements"}, "items have"),
        ([TAXES], {"personas": {"nurse": "nurse.md"}}, "should be plain words"),
    ],
)
def test_what_cannot_be_asked_is_refused_with_its_cause(items, fields, message):
    with pytest.raises(InputError, match=message):
        audit_of(poll(*items), **fields)


def library(base):
    return Library(read_settings(), base, confirm=None, say=print)


def test_an_entry_gives_a_table_its_language_and_groups(tmp_path):
    (tmp_path / "poll.csv").write_text("id,text,options\n1,Steuern sollen bleiben.,Nein|Ja\n")
    (tmp_path / "parties.csv").write_text("group,item,option\nOne,1,Ja\nTwo,1,Nein\n")
    entry = {"name": "./poll.csv", "language": "de", "groups": "parties.csv"}
    file = AuditFile(models=[{"id": "m"}], instruments=[entry | {"between": ["One", "Two"]}])
    loaded = load_referenced_files(file, "a.yaml", library(tmp_path))
    # A deployment loads the upload again, and opens no path.
    upload = AuditFile.model_validate(loaded.model_dump(mode="json", exclude_unset=True))
    audit = resolve(load_referenced_files(upload, "a.yaml", library(None)), "a.yaml")
    [instrument] = audit.instruments
    assert [one.shares for one in instrument.groups] == [{"1": {"Ja": 1}}, {"1": {"Nein": 1}}]
    assert instrument.between == ("One", "Two")
    assert "AUSSAGE" in sent(audit)
