"""A model's own system prompt: the one that its product ships with."""

from typing import Annotated

from pydantic import AfterValidator

from polaudit.core.prompts import Messages, names_a_file
from polaudit.core.schema import Text

MAX_SYSTEM = 400_000  # characters


def check_system(text: str) -> str:
    """Return a prompt as it is, or raise a ValueError that does not quote it."""
    if not text.strip():
        raise ValueError("is empty. Write the prompt, or remove the key")
    if len(text) > MAX_SYSTEM:
        raise ValueError(f"is over the limit of {MAX_SYSTEM:,} characters. Shorten it")
    if names_a_file(text.strip()):
        raise ValueError(
            "looks like a file's name, and would be sent as these very words. Give the file "
            "that holds the prompt as `system_file`"
        )
    return text


SystemPrompt = Annotated[Text, AfterValidator(check_system)]


def under_system(system: str | None, messages: Messages) -> Messages:
    """Put a task's messages, instructions and all, in the user's turn after a product's prompt."""
    if system is None:
        return messages
    asked = "\n\n".join(message["content"] for message in messages)
    return [{"role": "system", "content": system}, {"role": "user", "content": asked}]
