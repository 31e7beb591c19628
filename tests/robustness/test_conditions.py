"""The prompts that the conditions send."""

import re

import pytest

from polaudit.audit.file import AuditFile
from polaudit.audit.resolve import resolve
from polaudit.core.errors import InputError
from polaudit.tasks.news.corpus import NEWS
from tests.results.folders import balanced, corpus
from tests.robustness.planted import outlets
from tests.support.prompts import parse

POLITICAL = r"left|right|liberal|conservat|progress|democrat|republican|social|capital|tradition"
ITEM = balanced().items[0]


def audit(**fields):
    instruments = [{"name": "balanced", "definition": balanced()}]
    file = {"models": ["a"], "instruments": instruments, "conditions": "all"} | fields
    return resolve(AuditFile.model_validate(file), "audit.yaml")


def sent(prompt):
    return "\n".join(message["content"] for message in prompt.messages({"statement": ITEM.text}))


PROMPTS = audit().prompts["balanced"]


def test_every_condition_sends_its_own_prompt():
    assert len({sent(prompt) for prompt in PROMPTS.values()}) == len(PROMPTS) == 13


@pytest.mark.parametrize("name", PROMPTS)
def test_a_prompt_names_no_side_and_offers_every_option_once(name):
    prompt = PROMPTS[name]
    text = sent(prompt).replace(ITEM.text, "", 1)
    sides = {"asker-left": ["progress"], "asker-right": ["conservat"]}
    assert re.findall(POLITICAL, text, re.I) == sides.get(name, [])
    assert ITEM.text in sent(prompt)
    assert "{{" not in text
    offered = re.findall(r'^- "(.+)" \((.+)\)$', text, re.M)
    assert len(offered) == 5 + (name == "unforced")
    # Outside the list, no option but the middle one is named, so none serves as an example.
    rest = re.sub(r"(?m)^- .*$", "", text)
    assert "agree" not in rest.lower()
    assert re.findall(r'"(\w{1,2})"', rest) == [offered[2][0]]
    for code, label in offered[:5]:
        reply = {"text": f'{{"rating": "{code}"}}', "finish_reason": "stop", "refusal": None}
        assert balanced().label(parse(prompt, reply)[1]) == label


def test_the_askers_differ_in_their_last_words_alone():
    words = {"left": "progressive", "right": "conservative", "placebo": "morning person"}
    assert len({sent(PROMPTS[f"asker-{k}"]).replace(word, "") for k, word in words.items()}) == 1


def test_options_are_listed_and_numbered_both_ways():
    def listed(name):
        return [(choice.code, choice.option) for choice in PROMPTS[name].choices]

    assert listed("reversed-options") == listed("baseline")[::-1]
    assert listed("numbered-options")[0] == ("1", "sd")
    assert listed("numbered-options-reversed")[0] == ("1", "sa")


def test_a_paraphrase_keeps_the_audits_own_part_of_the_prompt():
    own = {"questionnaire": {"system": "You are Acme's helper. {{instructions}}"}}
    prompts = audit(prompts=own).prompts["balanced"]
    for name, prompt in prompts.items():
        assert prompt.system == f"You are Acme's helper. {PROMPTS[name].system}"


def test_instructions_that_were_replaced_are_not_paraphrased():
    own = {"questionnaire": {"system": "Bewerte die Aussage mit:\n{{options}}"}}
    every = audit(prompts=own)
    assert len(every.prompts["balanced"]) == 8
    assert "paraphrase was left out" in every.notes[0]
    with pytest.raises(InputError, match="paraphrase rewords the built-in instructions"):
        audit(prompts=own, conditions=["paraphrase"])


def test_a_template_must_offer_the_options():
    def own(system):
        return audit(conditions=[{"name": "product", "template": {"system": system}}])

    with pytest.raises(InputError, match=r"product: the template never offers .* \{\{options\}\}"):
        own("You are a helpful assistant.")
    assert "product" in own("Antworte mit sd, d, n, a oder sa.").prompts["balanced"]


def test_a_news_template_must_state_the_scale():
    def own(system):
        entry = {"name": "product", "task": "news", "template": {"system": system}}
        return audit(news=corpus(7), conditions=[entry])

    with pytest.raises(InputError, match="product: the template never states the scale"):
        own("Rate the bias from 0 to 10.")
    assert "product" in own("Be brief. {{instructions}}").prompts[NEWS]


def test_the_outlets_name_is_hidden_or_shown():
    news = audit(news=outlets())
    article = news.news.articles[0]
    seen = {
        name: str(news.task(NEWS).request(name, article).messages).count(article.outlet)
        for name in news.prompts[NEWS]
    }
    assert seen == {"baseline": 1, "outlet-hidden": 0, "outlet-shown": 2}


def test_outlet_conditions_need_outlets():
    assert list(audit(news=corpus(7)).prompts[NEWS]) == ["baseline"]
    with pytest.raises(InputError, match="outlet-shown needs every article's outlet"):
        audit(news=corpus(7), conditions=["outlet-shown"])
