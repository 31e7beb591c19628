"""The names of the five services, kept apart from their code so that `--help` stays quick."""

from enum import StrEnum


class Service(StrEnum):
    API = "api"
    PROMPT_DISPATCHER = "prompt-dispatcher"
    SITE_SUBMITTER = "site-submitter"
    NEWS_LABELER = "news-labeler"
    STATS = "stats"
