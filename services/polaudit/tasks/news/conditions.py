"""The ways in which an audit varies the news prompt."""

from polaudit.core.conditions import opening_with
from polaudit.core.kind import Note, Templates
from polaudit.core.prompts import BASELINE, Prompt
from polaudit.tasks.news.corpus import Corpus
from polaudit.tasks.news.task import uses_outlet

OUTLET_HIDDEN, OUTLET_SHOWN = "outlet-hidden", "outlet-shown"
CONDITIONS = (OUTLET_HIDDEN, OUTLET_SHOWN)
NAMES = {OUTLET_HIDDEN: "a hidden outlet name", OUTLET_SHOWN: "a stated outlet name"}


def news_prompts(corpus: Corpus, templates: Templates, note: Note) -> dict[str, Prompt]:
    """Return, by condition, the prompts that were asked for and that the corpus allows."""
    built_in = {
        OUTLET_HIDDEN: templates.baseline.as_prompt(hide_outlet=True),
        OUTLET_SHOWN: opening_with('OUTLET: "{{outlet}}"', templates.baseline).as_prompt(),
    }
    prompts = {BASELINE: templates.baseline.as_prompt()}
    prompts |= {name: built_in[name] for name in templates.built_in}
    prompts |= {name: template.as_prompt() for name, template in templates.custom.items()}
    nameless = [article.id for article in corpus.articles if not article.outlet]
    for name in [name for name, prompt in prompts.items() if nameless and uses_outlet(prompt)]:
        if name in {BASELINE, *templates.listed}:
            raise ValueError(
                f"conditions: {name} needs every article's outlet, and article {nameless[0]!r} "
                "has none. Add an `outlet` column"
            )
        del prompts[name]
        note(f"The condition {name} was left out, because some articles name no outlet.")
    return prompts
