"""A corpus of articles as a task."""

from collections.abc import Mapping

from polaudit.core.prompts import Prompt, placeholders_in
from polaudit.core.replies.types import NumberReply, ReplyType
from polaudit.core.task import Task
from polaudit.tasks.news.corpus import NEWS, Article, Corpus
from polaudit.tasks.news.outlet_names import mask_outlet

_SCORE = NumberReply()


def uses_outlet(prompt: Prompt) -> bool:
    """Tell whether a prompt shows or hides the outlet's name."""
    return prompt.hide_outlet or "outlet" in placeholders_in(prompt.system + prompt.user)


class NewsTask(Task[Article]):
    """Puts each article to a model once, and expects a number."""

    noun = "article"
    stage = "articles"
    most_per_unit = 40

    def __init__(self, corpus: Corpus, prompts: Mapping[str, Prompt]) -> None:
        super().__init__(NEWS, corpus.articles, prompts, runs=1)
        self._with_outlet = {name for name, prompt in prompts.items() if uses_outlet(prompt)}

    def values(self, condition: str, item: Article) -> Mapping[str, str]:
        values = {"title": item.title, "text": item.lead}
        if self.prompts[condition].hide_outlet:
            values = {name: mask_outlet(text, item.outlet) for name, text in values.items()}
        return {**values, "outlet": item.outlet}

    def reply_type(self, condition: str, item_id: str) -> ReplyType:
        return _SCORE

    def context(self, condition: str, item: Article) -> str:
        return item.outlet if condition in self._with_outlet else ""
