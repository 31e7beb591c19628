"""What an operator sets, read from `POLAUDIT_*` environment variables."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from polaudit.core.endpoints import DECLARABLE, Endpoint, Sites
from polaudit.core.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="POLAUDIT_", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: platformdirs.user_cache_path("polaudit"))
    sources_url: str = "https://raw.githubusercontent.com"  # or a mirror of it
    token: SecretStr | None = None
    host: str = "127.0.0.1"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    endpoints: Annotated[dict[str, Endpoint], DECLARABLE] = {}
    max_in_flight: PositiveInt = 512
    max_upload_bytes: PositiveInt = 256_000_000

    sites: Sites = {}
    chromium: Path | None = None
    site_pause_seconds: Annotated[float, Field(ge=0)] = 5

    database_url: SecretStr | None = None
    kafka_bootstrap_servers: str | None = None
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_prefix: str = Field("polaudit", pattern=r"^[A-Za-z0-9._-]{1,200}$")  # of topics, groups
    kafka_partitions: PositiveInt = 12
    kafka_replication: int = -1  # three, or as many as there are brokers
    kafka_session_seconds: PositiveFloat = 10
    kafka_poll_interval_seconds: PositiveFloat = 300

    lease_seconds: PositiveFloat = 30
    republish_seconds: PositiveFloat = 30  # how long a published message may stay unclaimed
    drain_seconds: PositiveFloat = 100  # how long SIGTERM waits for calls in flight
    backoff_seconds: PositiveFloat = 0.5  # the first wait after an error; later ones scale with it
    batch_poll_seconds: PositiveFloat = 60  # the longest wait between two looks at a batch
    batch_grace_seconds: PositiveFloat = 900  # for a batch, or its results, to show at the vendor


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = [
            f"POLAUDIT_{str(problem['loc'][0]).upper()}"
            f"{''.join(f'.{part}' for part in problem['loc'][1:])}: {problem['msg']}."
            for problem in error.errors()
        ]
        raise InputError("\n".join(problems)) from None
    except SettingsError as error:
        raise InputError(f"Environment: {error}. Write that variable as JSON.") from None
