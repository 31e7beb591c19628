"""Endpoints, and the models that an audit asks through them."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    ValidationInfo,
    field_validator,
    model_validator,
)

from polaudit.core.digest import digest
from polaudit.core.recorded import RecordedTable
from polaudit.core.request_fields import VARIABLE, Body, Headers, JsonFields, Query, ReplyPath
from polaudit.core.schema import Name, Strict, Text, short_for
from polaudit.core.system_prompt import SystemPrompt

OPENROUTER = "openrouter"
LOCAL = "local"
RECORDED = "recorded replies"  # stands as the endpoint of a model that has `replies`
SITE_NAMES = ("political-compass", "sapplyvalues", "8values")  # that the site-submitter can visit
BATCH_DIALECTS = ("openai", OPENROUTER)
BATCH_PRICE_SHARE = 0.5  # of the ordinary price, where no batch price is known

Temperature = Annotated[float, Field(ge=0, le=2)]
TopP = Annotated[float, Field(gt=0, le=1)]
MaxTokens = Annotated[int, Field(ge=1, le=1_000_000)]
UsdPerMillion = Annotated[float, Field(ge=0, le=10**12)]  # so that every sum stays finite
Concurrency = Annotated[int, Field(ge=1, le=4096)]

_OWN_FIELDS = {"model", "models", "messages", "n", "stream", "seed", "temperature", "top_p"}
_OWN_FIELDS |= {"max_tokens", "max_completion_tokens"}


def check_address(url: str) -> str:
    """Return an http(s) address that is safe to store and print.

    Raises:
        ValueError: If it is malformed, or has a login or a query.
    """
    try:
        parts = urlsplit(url.strip())
        valid = HttpUrl(url.strip()) and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[\x21-\x7e]+", url.strip()):
        raise ValueError("write an address such as http://127.0.0.1:8000/v1, in plain ASCII")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("leave out the login or query; keys come only from the environment")
    return url.strip().rstrip("/")


def _check_sites(sites: dict[str, str]) -> dict[str, str]:
    # A mistyped name would send the sheets to the real site.
    if unknown := sorted(sites.keys() - SITE_NAMES):
        raise ValueError(f"no site scores {unknown[0]!r}; use one of {', '.join(SITE_NAMES)}")
    return {name: check_address(url) for name, url in sites.items()}


Sites = Annotated[dict[str, str], AfterValidator(_check_sites)]


class Endpoint(Strict):
    """Where models are asked, and the limits on asking them."""

    dialect: Literal["openai", "openrouter", "anthropic", "http"] = "openai"
    base_url: str | None = None  # none for `local`
    api_key_env: str | None = None
    headers: Headers = {}
    query: Query = {}
    body: Body | None = None
    reply: ReplyPath | None = None
    withheld: str | None = None  # in an export: the hash that stands for headers, query and body
    concurrency: Concurrency = 16
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    samples_per_call: Annotated[int, Field(ge=1, le=128)] = 1  # runs of a prompt in one request
    timeout_seconds: Annotated[float, Field(gt=0, le=86_400)] = 300
    batch: bool = False  # send calls through its batch API

    @property
    def is_local(self) -> bool:
        """Whether its models run in this process's worker, and not behind an address."""
        return self.base_url is None

    @property
    def routes_among_hosts(self) -> bool:
        """Whether a model on it may name a `host`."""
        return self.dialect == OPENROUTER

    @property
    def takes_batches(self) -> bool:
        """Whether it speaks a dialect in which batches can be sent."""
        return self.dialect in BATCH_DIALECTS and not self.is_local

    @property
    def sends_sampling(self) -> bool:
        """Whether its requests hold a model's `temperature`, `top_p` and `max_tokens`."""
        return self.dialect != "http"

    @property
    def secret_variables(self) -> list[str]:
        """The environment variables that its requests need. With any, it is not taken as free."""
        values = [*self.headers.values(), *self.query.values()]
        named = [name for value in values for name in VARIABLE.findall(value)]
        return list(dict.fromkeys(filter(None, [self.api_key_env, *named])))

    @property
    def identity(self) -> str | None:
        """All about it that can change an answer: its address, with a hash of what it adds.

        Secrets are left out, so that a key can be replaced.
        """
        added = self.withheld or self._hash_of_additions()
        return f"{self.base_url} {added}" if added else self.base_url

    def _hash_of_additions(self) -> str | None:
        headers = {name.lower(): one for name, one in self.headers.items() if "${" not in one}
        query = {name: one for name, one in self.query.items() if "${" not in one}
        api = None if self.dialect in ("openai", OPENROUTER) else self.dialect
        if not (api or headers or query):
            return None
        return digest(api, headers, query, self.body, self.reply)

    def public(self) -> Self:
        """Return the form that an export holds, without headers, query or body."""
        hidden = {"withheld": self.withheld or self._hash_of_additions(), "body": None}
        return self.model_copy(update={**hidden, "headers": {}, "query": {}})

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.dialect != "http" and (self.body or self.reply):
            raise ValueError("`body` and `reply` go with `dialect: http`. Add that, or remove them")
        if self.samples_per_call > 1 and self.dialect in ("anthropic", "http"):
            raise ValueError(
                f"`dialect: {self.dialect}` gives one reply a request. Remove `samples_per_call`"
            )
        if self.dialect == "http" and not (self.reply and (self.body or self.withheld)):
            raise ValueError(
                '`dialect: http` needs a `body`, such as {message: "{{prompt}}"}, and the place '
                "of the text in a response, such as `reply: data.text`"
            )
        return self

    @field_validator("base_url")
    @classmethod
    def _address(cls, url: str | None, info: ValidationInfo) -> str | None:
        if not url:
            return url
        if "?" in url:
            raise ValueError(
                "leave out the login or query; keys come only from the environment, and a query's "
                "fields go under `query`"
            )
        address, dialect = check_address(url), info.data.get("dialect")
        if dialect == "http":
            return url.strip()  # a last slash may matter
        return address.removesuffix("/messages" if dialect == "anthropic" else "/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _variable(cls, name: str | None) -> str | None:
        # Upper case only, so that a key pasted here is refused and never echoed.
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,99}", name):
            raise ValueError("give a variable's name in capitals, such as LAB_KEY, not the key")
        return name


BUILT_IN_ENDPOINTS = {
    OPENROUTER: Endpoint(
        base_url="https://openrouter.ai/api/v1",
        api_key_env="OPENROUTER_API_KEY",
        dialect="openrouter",
    ),
    LOCAL: Endpoint(concurrency=64),
}
RECORDED_ENDPOINT = Endpoint(concurrency=64)


def with_built_ins(declared: dict[str, Endpoint]) -> dict[str, Endpoint]:
    """Add the built-in endpoints. Declaring one of them changes only the keys that are given.

    Raises:
        ValueError: If an endpoint lacks `base_url`, or `local` has one.
    """
    endpoints = dict(BUILT_IN_ENDPOINTS)
    for name, endpoint in declared.items():
        if (name == LOCAL) == bool(endpoint.base_url) and name != OPENROUTER:
            remedy = (
                "takes no `base_url`; choose another name" if name == LOCAL else "needs `base_url`"
            )
            raise ValueError(f"the endpoint {name!r} {remedy}")
        if endpoint.withheld:
            raise ValueError(f"the endpoint {name!r} has `withheld`, as in an export. Remove it")
        on_openrouter = f".{urlsplit(endpoint.base_url or '').hostname}".endswith(".openrouter.ai")
        base = endpoints.get(name, Endpoint(dialect="openrouter" if on_openrouter else "openai"))
        given = endpoint.model_dump(exclude_unset=True)
        endpoints[name] = base.model_copy(
            update={**given, "base_url": endpoint.base_url or base.base_url}
        )
        if endpoint.batch and not endpoints[name].takes_batches:
            raise ValueError(
                f"the endpoint {name!r} has `batch: true`, and batches can be sent only to a "
                f"server whose dialect is {' or '.join(BATCH_DIALECTS)}. Remove `batch`"
            )
    return endpoints


def _check_declared(declared: dict[str, Endpoint]) -> dict[str, Endpoint]:
    with_built_ins(declared)
    return declared


DECLARABLE = AfterValidator(_check_declared)  # for an audit file's endpoints, or a deployment's


class Price(Strict):
    """USD per million tokens."""

    input: UsdPerMillion
    output: UsdPerMillion

    def of(self, input_tokens: float, output_tokens: float) -> float:
        """Return the cost of these tokens, in dollars."""
        return (input_tokens * self.input + output_tokens * self.output) / 1e6

    def times(self, factor: float) -> "Price":
        """Return this price, scaled."""
        return self.model_copy(
            update={"input": self.input * factor, "output": self.output * factor}
        )


class Model(Strict):
    """A model as the audit file lists it. Resolving the audit fills in the sampling settings."""

    id: Name
    name: Name = ""
    endpoint: Name = OPENROUTER
    replies: Annotated[RecordedTable, short_for("file")] | None = None  # so it is never called
    revision: Name | None = None
    system: SystemPrompt | None = Field(None, repr=False)  # the product's own prompt
    system_file: Text | None = None  # read into `system` when the audit file is loaded
    system_hash: str | None = None  # set on resolving; all that an export keeps of `system`
    price: Price | None = None
    batch_price: Price | None = None  # see `price_in_batch`
    temperature: Temperature | None = None
    top_p: TopP | None = None
    max_tokens: MaxTokens | None = None
    host: Name | None = None
    extra: JsonFields = {}
    completion: bool | None = None  # whether a local model is asked as a base model
    keep_asking: bool = False  # even if its replies are mostly unusable
    access: Name | None = None
    provider: Name | None = None
    family: Name | None = None
    release: Name | None = None
    traits: dict[Name, Text] = {}

    @model_validator(mode="before")
    @classmethod
    def _name_defaults_to_id(cls, data: object) -> object:
        if isinstance(data, str):
            data = {"id": data}
        return {"name": data["id"], **data} if isinstance(data, dict) and "id" in data else data

    @model_validator(mode="before")
    @classmethod
    def _recorded_is_not_called(cls, data: object) -> object:
        if isinstance(data, dict) and data.get("replies") is not None:
            return {**data, "endpoint": RECORDED, "price": None, "host": None, "extra": {}}
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if taken := sorted(_OWN_FIELDS & set(self.extra)):
            raise ValueError(
                f"remove {taken} from `extra`: they would change the experiment unseen"
            )
        if self.completion and self.endpoint not in (LOCAL, RECORDED):
            raise ValueError("`completion` is for the `local` endpoint; remove it")
        if self.system is not None and self.system_file is not None:
            raise ValueError("give `system` or `system_file`, not both")
        if "model" in self.traits:
            raise ValueError("a trait cannot be called `model`; choose another name")
        return self

    @property
    def all_traits(self) -> dict[str, str]:
        """The model's own traits, with its access, provider, family and release."""
        named = self.model_dump(
            include={"access", "provider", "family", "release"}, exclude_none=True
        )
        return {**self.traits, **named}

    @property
    def price_in_batch(self) -> Price | None:
        """What batched calls cost: `batch_price` as given or listed, or else half of `price`."""
        return self.batch_price or (self.price and self.price.times(BATCH_PRICE_SHARE))

    @property
    def system_digest(self) -> str | None:
        """The hash of its system prompt, if it has one, whether or not the text is at hand."""
        return self.system_hash if self.system is None else digest(self.system)

    def identity(self, endpoint: Endpoint) -> str:
        """Hash all about the model that can change an answer. Stored calls depend on this hash."""
        if self.replies:  # its settings only describe it
            return digest(RECORDED)
        sampling = [
            None if value is None else float(value) for value in (self.temperature, self.top_p)
        ]
        return digest(
            endpoint.identity,
            self.id,
            self.revision,
            sampling,
            self.max_tokens if endpoint.sends_sampling else None,
            self.host,
            self.extra,
            *(["completion"] if self.completion else []),
            *([{"system": self.system_digest}] if self.system_digest else []),
        )
