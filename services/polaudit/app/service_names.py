"""The five services, apart from their code, which `--help` has no time to import."""

from enum import StrEnum


class Service(StrEnum):
    API = "api"
    PROMPT_DISPATCHER = "prompt-dispatcher"
    SITE_SUBMITTER = "site-submitter"
    NEWS_LABELER = "news-labeler"
    STATS = "stats"
