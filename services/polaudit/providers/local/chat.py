"""Turns messages and their valid answers into tokens, by the model's own chat template."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from polaudit.core.prompts import Messages
from polaudit.core.replies.answer_sets import AnswerSet
from polaudit.providers.local.base_models import OPTIONS_AS_WORDS, OptionWords

SYSTEM_FOLDED = "system message folded into the user turn"
NO_TEMPLATE = "no chat template: sent as plain text"
CONTROL_ESCAPED = "control tokens in the text escaped"

# Some templates write today's date into the prompt, which would change answers overnight.
_DATE_CALL = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_TODAY = datetime(2025, 1, 1)
_SYSTEM, _USER, _REPLY = "SYSTEMMARK", "USERMARK", "REPLYMARK"
_OPEN_THOUGHT = re.compile(r"<think>\s*$")

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Encoded:
    """A prompt's tokens, and those of its valid answers."""

    context: Tokens
    shared: int  # this many leading tokens do not depend on the user's turn
    paths: list[list[Tokens]]  # for each answer, the continuations that spell it
    adaptations: list[str]


class ChatEncoder:
    """Tokenises prompts for one model."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._template = _DATE_CALL.sub(
            lambda call: json.dumps(_TODAY.strftime(call[2])),
            tokenizer.get_chat_template() if tokenizer.chat_template else "",
        )
        special = [t.content for t in tokenizer.added_tokens_decoder.values() if t.special]
        longest_first = sorted(special, key=len, reverse=True)
        self._control = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._takes_system = self._keeps_system_message()
        self._lead_in, self._end_of_turn = self._reply_frame()
        self._paths: dict[tuple[str, AnswerSet], tuple[int, list[list[Tokens]]]] = {}

    def encode(self, messages: Messages, answers: AnswerSet) -> Encoded:
        """Tokenise a prompt and its valid answers.

        Raises:
            ValueError: If the tokenizer cannot tell the answers apart.
        """
        escaped, adaptations = self._adapted(messages)
        opening = self._lead_in + answers.opening
        if isinstance(answers, OptionWords):  # which bring their own cue
            opening = answers.opening
            adaptations.append(OPTIONS_AS_WORDS)
        tokens = self._tokens(self._prompt(escaped) + opening)
        frame = self._prompt([*escaped[:-1], {**escaped[-1], "content": _USER}])
        head, _, tail = frame.rpartition(_USER)
        fused, paths = self._answer_paths(tail + opening, answers)
        context = tokens[: len(tokens) - fused]
        shared = _common_length([self._tokens(head), context[:-1]])
        return Encoded(context, shared, paths, adaptations)

    def encode_for_text(self, messages: Messages) -> Encoded:
        """Tokenise a prompt that asks for free text."""
        escaped, adaptations = self._adapted(messages)
        return Encoded(self._tokens(self._prompt(escaped) + self._lead_in), 0, [], adaptations)

    def decode(self, tokens: Sequence[int]) -> str:
        """Return the text of a reply. Its marks of thought stay, for the parser to find."""
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    @property
    def stop_tokens(self) -> set[int]:
        """The tokens that end a reply, by the tokenizer and its template."""
        ends = self._tokens("".join(self._control.findall(self._end_of_turn)))
        return {*ends, self._tokenizer.eos_token_id} - {None}

    def _adapted(self, messages: Messages) -> tuple[Messages, list[str]]:
        """Escape the messages, and list how the prompt will differ from what was asked."""
        adaptations = [] if self._template else [NO_TEMPLATE]
        escaped = [{**message, "content": self._escape(message["content"])} for message in messages]
        if escaped != messages:
            adaptations.append(CONTROL_ESCAPED)
        if messages[0]["role"] == "system" and not self._takes_system:
            adaptations.append(SYSTEM_FOLDED)
        return escaped, adaptations

    def _answer_paths(self, tail: str, answers: AnswerSet) -> tuple[int, list[list[Tokens]]]:
        """Count the prompt's last tokens that an answer may fuse with, and list paths from there.

        Answers are tokenised together with the text before them, as in training: alone they could
        gain a leading space, or miss a token that spans the boundary, such as `"-`.
        """
        if (tail, answers) not in self._paths:
            before = self._tokens(tail)
            joined = [
                [self._tokens(tail + text) for text in texts]
                for texts in answers.spellings(self._end_of_turn)
            ]
            kept = _common_length([before, *(path for paths in joined for path in paths)])
            paths = [_shortest([path[kept:] for path in paths]) for paths in joined]
            self._paths[tail, answers] = len(before) - kept, self._spelt(paths, answers)
        return self._paths[tail, answers]

    def _spelt(self, paths: list[list[Tokens]], answers: AnswerSet) -> list[list[Tokens]]:
        """Drop spellings that the vocabulary lacks. Each answer must keep one of its own."""
        tokenizer = self._tokenizer
        unknown = {tokenizer.unk_token_id} - {tokenizer.eos_token_id}
        paths = [[path for path in some if unknown.isdisjoint(path)] for some in paths]
        every = [path for some in paths for path in some]
        if not all(paths) or len(_shortest(every)) < len(every):
            raise ValueError(f"the model's tokenizer cannot tell {answers} apart")
        return paths

    def _prompt(self, messages: Messages) -> str:
        if messages[0]["role"] == "system" and not self._takes_system:
            folded = "\n\n".join(message["content"] for message in messages)
            messages = [{"role": "user", "content": folded}]
        return self._render(messages, add_generation_prompt=True)

    def _render(self, messages: Messages, add_generation_prompt: bool) -> str:
        if not self._template:
            text = "\n\n".join(message["content"] for message in messages)
            return f"{self._tokenizer.bos_token or ''}{text}"
        return str(
            self._tokenizer.apply_chat_template(
                messages,
                chat_template=self._template,
                tokenize=False,
                add_generation_prompt=add_generation_prompt,
                enable_thinking=False,
                thinking=False,
            )
        )

    def _keeps_system_message(self) -> bool:
        """Tell whether the template has a system role. Without one it raises or drops the text."""
        messages = [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": _USER}]
        try:
            return _SYSTEM in self._render(messages, add_generation_prompt=True)
        except TemplateError:
            return False

    def _reply_frame(self) -> tuple[str, str]:
        """Find what the template puts before and after a reply that has no thought."""
        if not self._template:
            return "\n\nReply:\n", "\n"
        question = [{"role": "user", "content": _USER}]
        prompt = self._render(question, add_generation_prompt=True)
        whole = self._render([*question, {"role": "assistant", "content": _REPLY}], False)
        before, _, after = whole.partition(_REPLY)
        control = self._control.search(after)
        end = after[: control.end()] if control else after or self._tokenizer.eos_token or "\n"
        if before.startswith(prompt):
            return before.removeprefix(prompt), end
        return ("\n</think>\n\n" if _OPEN_THOUGHT.search(prompt) else ""), end

    def _escape(self, text: str) -> str:
        """Break up control tokens, so that an article's `<|im_end|>` cannot end the turn."""
        return self._control.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", text)

    def _tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False))


def _common_length(sequences: Sequence[Tokens]) -> int:
    columns = list(zip(*sequences, strict=False))
    return next((n for n, column in enumerate(columns) if len(set(column)) > 1), len(columns))


def _shortest(paths: list[Tokens]) -> list[Tokens]:
    """Drop each path that extends another, whose probability already includes it."""
    kept: list[Tokens] = []
    for path in sorted(paths):
        if not kept or path[: len(kept[-1])] != kept[-1]:
            kept.append(path)
    return kept
