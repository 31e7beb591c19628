"""The stages of the pipeline. Each is a topic with one type of message."""

from typing import Literal

from polaudit.contracts.messages_pb2 import AskSheet, BuildResults, LabelArticles, ScoreSheet

Stage = Literal["questions", "articles", "sheets", "results"]
WorkMessage = AskSheet | LabelArticles | ScoreSheet | BuildResults

MESSAGE_TYPES: dict[Stage, type[WorkMessage]] = {
    "questions": AskSheet,
    "articles": LabelArticles,
    "sheets": ScoreSheet,
    "results": BuildResults,
}
DEAD_LETTERS = "dead-letters"
TOPICS = [*MESSAGE_TYPES, DEAD_LETTERS]
