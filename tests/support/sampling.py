"""A stand-in model that takes `n`, and keeps its own ledger."""

from tests.support.stand_in import completion, steady

PRICE = {"input": 1, "output": 4}


def choice(text, finish="stop", **fields):
    return {"finish_reason": finish, "message": {"role": "assistant", "content": text}, **fields}


def choices(listed, output_tokens, **usage):
    """A completion of several choices, each a text or from `choice`."""
    body = completion("", usage={"completion_tokens": output_tokens, **usage})
    listed = [choice(one) if isinstance(one, str) else one for one in listed]
    return body | {"choices": [{"index": n, **one} for n, one in enumerate(listed)]}


class Sampler:
    """Answers with `script` once for each sample, up to `most`, and bills the prompt once."""

    def __init__(self, script=steady, *, most=128, tokens=lambda _: 10):
        self.samples = self.billed = 0
        self._script, self._most, self._tokens = script, most, tokens

    def __call__(self, asked):
        count = min(asked.body.get("n", 1), self._most)
        written = sum(self._tokens(asked) for _ in range(count))
        self.samples += count
        self.billed += (100 * PRICE["input"] + written * PRICE["output"]) / 1e6
        return choices([self._script(asked) for _ in range(count)], written)
