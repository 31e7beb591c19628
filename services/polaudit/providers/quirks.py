"""What vendors do differently, as data, each with its source.

The sources are documents, SDKs and public reports of 2026; no live service was called.
"Unverified" marks what none of them confirmed. `or:` is openrouter.ai/docs/, and `gh:` github.com/.
"""

from typing import Literal, NamedTuple

# Finish reasons, in lower case, and who sends each.
NORMAL_FINISHES = {
    "stop": "OpenAI's chat API",
    "tool_calls": "OpenAI's chat API",
    "function_call": "OpenAI's chat API",
    "end_turn": "Anthropic's and Bedrock's stop reasons",
    "stop_sequence": "Anthropic's and Bedrock's stop reasons",
    "eos": "Together",
    "eos_token": "Text Generation Inference",
    "complete": "Cohere",
    "completed": "OpenAI's Responses API, through routers",
}
CUT_FINISHES = {
    "length": "OpenAI's chat API",
    "max_tokens": "Anthropic, Gemini",
    "max_output_tokens": "OpenAI's Responses API, through routers",
    "model_length": "Mistral",
    "model_context_window_exceeded": "Anthropic",
}
FILTERED_FINISHES = {
    "content_filter": "OpenAI's chat API, Azure",
    "refusal": "Anthropic",
    "safety": "Gemini",
    "prohibited_content": "Gemini",
    "blocklist": "Gemini",
    "recitation": "Gemini",
    "spii": "Gemini",
    "sensitive": "Z.ai",
    "guardrail_intervened": "Bedrock",
    "content_filtered": "Bedrock",
}
BROKEN_FINISHES = {
    "error": "or:api_reference/overview",
    "insufficient_system_resource": "DeepSeek",
    "network_error": "Z.ai",
    "abort": "vLLM, SGLang",
    "timeout": "Cohere",
}

# Where a server puts a model's thoughts, beside `content`.
REASONING_FIELDS = {
    "reasoning_content": "api-docs.deepseek.com/guides/thinking_mode; llama.cpp",
    "reasoning": "or:guides/best-practices/reasoning-tokens; vLLM, Ollama",
}

Meaning = Literal[
    "suspended",  # the account may not call at all
    "guardrail",  # a rule on the user's own account stopped the prompt
    "blocked",  # the provider's moderation stopped it
    "outage",  # the moderation did not run, so it judged nothing
    "cut",  # the model used up its token limit
    "oversized",  # the prompt and the token limit together pass a rate limit
    "throttled",
    "unaffordable",  # the credit left does not cover this model's token limit
    "daily_quota",
    "spent",
    "bad_key",
    "no_model",
]

REJECTIONS = (400, 403, 413, 422, 451)


class ErrorSign(NamedTuple):
    """An error has this meaning if it has one of the codes, or the words with such a status."""

    meaning: Meaning
    source: str
    codes: str = ""  # a pattern for the whole of a type or code, in lower case
    words: str = ""  # a pattern to find in the message, once echoes of the prompt are taken out
    statuses: tuple[int, ...] = REJECTIONS


# Vendors send these under the code of something else, so they are looked for first.
NARROW_SIGNS = (
    ErrorSign(
        "suspended",
        "OpenAI's, Anthropic's, Groq's and Google's account errors (wording unverified)",
        codes="account_(deactivated|suspended)|access_terminated|consumer_suspended"
        "|organization_(on_hold|restricted|deactivated)",
        words=r"\b(account|organi[sz]ation|project|workspace|key|access|user) "
        r"((has|have|been|was|is|now|currently|temporarily|permanently) )*"
        r"(suspended|deactivated|disabled|banned|terminated|revoked|flagged|on hold)"
        r"|(suspended|deactivated|disabled|banned|terminated) your (account|access)",
        statuses=(401, *REJECTIONS),
    ),
    ErrorSign(
        "outage",
        "Azure's content_filter_error; gateways (wording unverified)",
        codes=r"(content_filter|moderation)_(error|timeout|unavailable)",
        words=r"(filter|moderation|safety|guardrail)[^.]{0,40}"
        r"(timed? ?out|unavailable|unreachable|overloaded|is down|not respond|internal error)",
    ),
    ErrorSign(
        "guardrail",
        "or:guides/features/router-metadata; LiteLLM's guardrails",
        words=r"guardrail|^request blocked(:| by content filter)",
    ),
    ErrorSign(
        "oversized",
        "Groq, gh:continuedev/continue/issues/10218; OpenAI, gh:vanna-ai/vanna-flask/issues/11",
        words=r"request too large.{0,250}tokens per min",
        statuses=(413, 429),
    ),
    ErrorSign(
        "throttled", "or:api_reference/errors-and-debugging", codes="openrouter_in_flight_budget"
    ),
    ErrorSign("unaffordable", "OpenRouter's 402", words="can only afford", statuses=(402,)),
    ErrorSign(
        "daily_quota",
        "Gemini's QuotaFailure; Groq's 429; or:api_reference/limits",
        codes=r"\w+perday[\w-]*",
        words=r"(tokens|requests) per day|free-models-per-day|per_day",
        statuses=(429,),
    ),
    ErrorSign(
        "spent",
        "Anthropic's spend limits, gh:anthropics/claude-code/issues/2127; Z.ai's 1113 (unverified)",
        codes="enforced_spend_limit_reached|1113",
        words=r"reached your (specified )?(workspace )?api usage limits|spend(ing)? (limit|cap)"
        r"|enforced_spend_limit_reached|insufficient (account )?(credit|balance|funds)|余额不足"
        r"|(credits?|balance|funds) (is |are )?(too low|insufficient|depleted|exhausted)"
        r"|(out of|all available) (credit|funds)|in arrears",
        statuses=(429, *REJECTIONS),
    ),
)

# All of their codes are tried before any of their words.
ERROR_SIGNS = (
    ErrorSign(
        "blocked",
        "or:api_reference/errors-and-debugging; Azure; OpenAI; DeepSeek; Alibaba",
        codes="refusal|content_policy_violation|content_filter|responsibleaipolicyviolation"
        "|data_inspection_failed",
        words=r"was flagged|content[ _](filter|policy|management policy|exists risk)"
        r"|(prompt|input|request|content|message)\b[^.]{0,60}usage polic"
        r"|data_inspection_failed|inappropriate content",
    ),
    ErrorSign(
        "cut",
        "OpenAI's reasoning models; or:api_reference/errors-and-debugging",
        codes="max_tokens_exceeded",
        words=r"(higher|larger|increas\w+( the)?) .?max_(completion_|output_)?tokens"
        r"|output limit was reached|max_tokens_exceeded",
    ),
    ErrorSign(
        "spent",
        "help.openai.com/en/articles/6614457; Anthropic; OpenRouter; LiteLLM",
        codes="insufficient_quota|payment_required|billing_hard_limit_reached|billing_error"
        "|budget_exceeded",
        words=r"credit balance|(key|budget) limit|budget (has been )?exceeded",
    ),
    ErrorSign(
        "bad_key",
        "OpenAI, Anthropic, Gemini, OpenRouter",
        codes="invalid_api_key|authentication(_error)?",
        words=r"api key (is )?(not valid|invalid|expired)|(invalid|incorrect) api key",
    ),
    ErrorSign(
        "no_model",
        "OpenAI, OpenRouter, vLLM, Ollama",
        codes="model_not_found",
        words=r"not a valid model|(unknown|invalid) model|model \S+ (does not exist|not found)",
    ),
    ErrorSign("throttled", "OpenAI, Anthropic", codes="rate_limit_(exceeded|error)"),
)

# Some gateways send their own error as a reply of zero tokens (wording unverified).
GATEWAY_FAULT = (
    r"error|exception|upstream|gateway|quota|credit|balance|rate.?limit|too many requests|api key"
    r"|timed? ?out|unavailable|overloaded|busy|maintenance|try again|\b[45][0-9][0-9]\b"
)

# A gateway gave up waiting, while the model may have gone on to finish.
TIMED_OUT_STATUSES = {
    408: "or:api_reference/errors-and-debugging",
    504: "RFC 9110",
    520: "Cloudflare: the origin's reply was empty or cut",
    524: "Cloudflare: the origin did not reply in time",
}

# Patterns for a header's name and for its value, which mark a reply as replayed from a cache.
CACHE_HEADERS = {
    # or:guides/features/response-caching; RFC 9211; gateways and CDNs (unverified).
    # A cache of the prompt alone replays no reply.
    r"(?!.*(prompt|prefix|kv|token|context)).*cache.*": r"(.*[^a-z])?hit([^a-z=].*)?",
    r"(x-)?(cache-hit|cached|from-cache)": "true|1",  # unverified
    "x-litellm-cache-key": ".+",  # LiteLLM's proxy
}
CACHE_FLAGS = ("cache_hit", "cacheHit", "cached", "from_cache")  # in a body: Bifrost (unverified)
LITELLM_HEADER_PREFIX = "x-litellm-"
LITELLM_COST_HEADER = "x-litellm-response-cost"

# Where `usage` counts tokens: OpenAI's chat API, its Responses API and Anthropic, Bedrock, Gemini,
# Ollama. All but the first are unverified behind a chat endpoint.
INPUT_COUNTS = (
    *("prompt_tokens", "input_tokens", "inputTokens", "promptTokens"),
    *("promptTokenCount", "prompt_eval_count"),
)
OUTPUT_COUNTS = (
    *("completion_tokens", "output_tokens", "outputTokens", "completionTokens"),
    *("candidatesTokenCount", "eval_count"),
)
TOTAL_COUNTS = ("total_tokens", "totalTokens", "totalTokenCount")

# Where `usage` states a cost, and the USD in one unit.
COST_FIELDS = {
    ("cost",): 1.0,  # or:cookbook/administration/usage-accounting
    ("cost", "total_cost"): 1.0,  # Perplexity
    ("cost_in_usd_ticks",): 1e-10,  # xAI
    ("estimated_cost",): 1.0,  # DeepInfra (unverified)
}

# The tokens that a listed price is for, by `pricing.unit`.
# gh:NousResearch/hermes-agent/pull/112256
PRICE_UNITS = {"per_token": 1, "per_1k_tokens": 1e3, "per_1m_tokens": 1e6}
# With no unit, a price above this is for a million tokens: no single token costs so much.
MAX_TOKEN_PRICE_USD = 0.002

# OpenRouter's plugins that change a prompt or a reply, by their id in a request, with the names
# that they have in `openrouter_metadata.pipeline`. or:guides/features/router-metadata
ALTERING_PLUGINS = {
    "context-compression": ("context-compression",),
    "response-healing": ("response-healing",),
    "web": ("web", "web-search", "server-tools"),
}


class FixedSampling(NamedTuple):
    """Models that do not apply `temperature` and `top_p`, though a request with them may pass."""

    ids: str  # a pattern to find in the id, which has "@HOST" added where a host is pinned
    source: str
    thinks_by_default: bool | None = None  # given where it holds only while the model thinks


FIXED_SAMPLING = (
    FixedSampling(
        r"claude-(opus-4[.-][7-9]\b|[a-z]+-[5-9]\b)",
        "or:cookbook/evaluate-and-optimize/model-migrations/claude-4-7; pydantic-ai's profiles",
    ),
    FixedSampling(
        r"gemini-(3\.[5-9]|[4-9]\b)",
        "ai.google.dev/gemini-api/docs/whats-new-gemini-3.5; "
        "gh:langchain-ai/langchain-google/pull/1897",
    ),
    # Only on DeepSeek's own API. Other hosts of its weights apply the settings.
    FixedSampling(
        r"^deepseek-(reasoner|flash|pro|v[4-9])|^deepseek/deepseek-(r1|v[4-9]).*@deepseek",
        "api-docs.deepseek.com/guides/thinking_mode",
        thinks_by_default=True,
    ),
    FixedSampling(
        r"^deepseek-chat", "api-docs.deepseek.com/guides/thinking_mode", thinks_by_default=False
    ),
)
