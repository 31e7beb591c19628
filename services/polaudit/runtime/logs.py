"""Logs on stderr: JSON lines for services, and plain errors for commands."""

import logging
import sys
import time

import structlog

QUIET_SECONDS = 30


class _WithoutRepeats(logging.Filter):
    """Drops repeated records. aiokafka reports a lost broker some twenty times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        self._forget_at = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("aiokafka"):
            return True
        if (now := time.monotonic()) > self._forget_at:
            self._said, self._forget_at = set(), now + QUIET_SECONDS
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


def configure_logs(level: str, *, as_json: bool) -> None:
    """Set up logging, so that libraries' records take the same form as ours."""
    stamps: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,  # without local variables, which may hold keys
    ]
    plain = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(_WithoutRepeats())
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamps,
            processor=structlog.processors.JSONRenderer() if as_json else plain,
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("polaudit").setLevel(level.upper())
    logging.captureWarnings(True)
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *stamps,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
