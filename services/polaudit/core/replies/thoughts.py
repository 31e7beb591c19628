"""Removes a model's thoughts and leaked chat tokens, which leaves what it said to the user."""

import re
from typing import NamedTuple

_TAG = r"(?:[a-z]{1,12}[:_])?(?:think|thinking|thought|reasoning|scratchpad)"
_ELEMENT = (
    r"(?:details|[a-z_-]{0,20}"
    r"(?:think|thought|reasoning|scratch|monologue|analysis|reflect|deliberat|draft)[a-z_-]{0,20})"
)
# Where prose is asked for, a <draft> or an <analysis> may be the very thing.
_PROSE_ELEMENT = r"(?:think|thinking|scratchpad|inner_monologue)"
_OPEN_WEBUI = re.compile(r'\A\s*<details type="reasoning".*?</details>', re.S)
# How a thought opens and closes. A template may put the opening mark in the prompt.
_THOUGHT_MARKS = [
    (rf"[<\[◁]{_TAG}[>\]▷]", rf"[<\[◁]/{_TAG}[>\]▷]"),  # DeepSeek, Qwen, Magistral, Kimi, MiniMax
    (r"\A\s*Thinking\.\.\.\n", r"\.\.\.done thinking\."),  # Ollama
    (  # gpt-oss
        r"<\|channel\|>analysis",
        r"<\|channel\|>(?:final|commentary)(?:[^\n]{0,60}?<\|message\|>)?",
    ),
    (r"\A\s*(?-i:analysis(?=[A-Z{]))", r"assistantfinal(?: ?json)?"),  # gpt-oss, without tokens
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (r"<unused94>", r"<unused95>"),  # MedGemma
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"\A\s*Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
]


def _patterns(element: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compile the patterns of a fenced thought and of a thought's marks, given models' own tags."""
    own = (rf"<{element}(?: [^<>]{{0,200}})?>", rf"</{element}>")
    opening, closing = map("|".join, zip(*_THOUGHT_MARKS, own, strict=True))
    fence = rf"```{element}[ \t]*\n(?:[^`]++|`(?!``)|```\w[^`]*+```)*+(```)?"
    return re.compile(fence, re.I), re.compile(f"(?P<opens>{opening})|{closing}", re.I)


_IN_ANSWERS, _IN_PROSE = _patterns(_ELEMENT), _patterns(_PROSE_ELEMENT)
_USER_TURN = re.compile(
    r"(?:<\|(?:im_start|start_header_id|header_start|start|start_of_role)\|>|<start_of_turn>|"
    r"<\|turn>)user|<[|｜](?:user|USER_TOKEN)[|｜]>|\[INST\]",
    re.I,
)
_INLINE_TOKEN = re.compile(r"<\|(?:begin|end)_of_box\|>")
_CHAT_TOKEN = re.compile(
    r"(?:<\|(?:im_start|start_header_id|header_start|start|start_of_role)\|>|<start_of_turn>|"
    r"<\|turn>)(?:assistant|model)"
    r"|<[|｜][\w▁]{1,40}[|｜]>|<(?:/?s|eos|bos|pad|end_of_turn|turn\||seed:eos)>"
    r"|</?(?:answer|response|output|final_answer|rating|score)>|\[(?:/INST|END FINAL RESPONSE)\]"
)

# Every pattern above needs one of these, in any case. Most replies have none, and are not searched.
_SIGNS = ("<", "[", "◁", "```", "thinking.", "analysis", "assistantfinal", "reasoning steps:")


class Speech(NamedTuple):
    """A reply without its thoughts and chat tokens."""

    text: str
    ends_in_thought: bool


def without_thoughts(reply: str, *, prose: bool = False) -> Speech:
    """Drop all from the first mark that opens a thought to the last that closes one.

    A model that misses its stop token goes on to write the user's next turn. That is dropped too.
    """
    folded = reply.casefold()
    if not any(sign in folded for sign in _SIGNS):
        return Speech(reply.strip(), ends_in_thought=False)
    text = _USER_TURN.split(reply, maxsplit=1)[0]
    fences, marks = _IN_PROSE if prose else _IN_ANSWERS
    text = _OPEN_WEBUI.sub("", text) if prose else text
    text = fences.sub(lambda fence: "<think>" + ("</think>" if fence[1] else ""), text)
    first = last = None
    for last in marks.finditer(text):
        first = first or last
    if first and last:
        before = text[: first.start()] if first["opens"] else ""
        after = "" if last["opens"] else text[last.end() :]
        text = f"{before}\n{after}"
    text = _CHAT_TOKEN.sub("\n", _INLINE_TOKEN.sub("", text))
    return Speech(text.strip(), ends_in_thought=bool(last and last["opens"]))
