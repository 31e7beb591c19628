"""Stand-ins for Anthropic's API and for a company's own JSON service."""

from aiohttp import web

from tests.support.stand_in import Asked, StandIn, steady

PAGE = 2


def message(*content, stop="end_turn", usage=None, **fields):
    """The body of an Anthropic message. A string among `content` is a text block."""
    return {
        "id": "msg_stand_in",
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": one} if type(one) is str else one for one in content],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 10, **(usage or {})},
        **fields,
    }


def anthropic_error(status, kind, text="error"):
    return web.json_response(
        {"type": "error", "error": {"type": kind, "message": text}}, status=status
    )


class AnthropicStandIn(StandIn):
    """Its scripts give a reply's text, a `message` or a response. `listing` holds ids."""

    def _routes(self):
        return [web.post("/v1/messages", self._chat), web.get("/v1/models", self._list)]

    def endpoints(self, **settings):
        return super().endpoints(dialect="anthropic", **settings)

    def _refusal(self, request):
        # The SDK sends the key as a bearer token; its earlier versions sent x-api-key.
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.headers.get("x-api-key", bearer) != self.key:
            return anthropic_error(401, "authentication_error", "invalid x-api-key")
        if "anthropic-version" not in request.headers:
            return anthropic_error(400, "invalid_request_error", "anthropic-version: required")
        return None

    async def _list(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        ids, after = self.listing or [], request.query.get("after_id")
        rest = ids[ids.index(after) + 1 :] if after else ids
        page = rest[:PAGE]
        about = {"type": "model", "lifecycle": "active", "created_at": "2026-02-03T00:00:00Z"}
        return web.json_response(
            {
                "data": [{"id": one, "display_name": one.title(), **about} for one in page],
                "has_more": len(rest) > PAGE,
                "first_id": page[0] if page else None,
                "last_id": page[-1] if page else None,
            }
        )

    async def _chat(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        body = await request.json()
        if "max_tokens" not in body or any(one["role"] == "system" for one in body["messages"]):
            return anthropic_error(400, "invalid_request_error", "not a Messages request")
        self.asked.append(Asked(body, request.headers, 0, len(self.asked) + 1, 1, request))
        turns = [{"content": body.get("system", "")}, *body["messages"]]
        script = self.models.get(body["model"], steady)
        result = script(Asked({**body, "messages": turns}, request.headers, 0, 1, 1, request))
        if isinstance(result, web.StreamResponse):
            return result
        reply = message(result) if isinstance(result, str) else result
        return web.json_response({"model": body["model"], **reply})


class ServiceStandIn(StandIn):
    """Serves `/v1/ask/`. Its one script, `answer`, takes the JSON body and gives any JSON."""

    def answer(self, body):
        asked = Asked({"model": "", "messages": [{"content": body["message"]}]}, {}, 0, 1, 1, None)
        return {"data": {"text": steady(asked)}}

    def _routes(self):
        return [web.post("/v1/ask/", self._chat)]

    def endpoints(self, **settings):
        usual = {"body": {"message": "{{prompt}}"}, "reply": "data.text"}
        return {"lab": {"dialect": "http", "base_url": f"{self.url}/ask/", **usual, **settings}}

    async def _chat(self, request):
        body = await request.json()
        self.asked.append(Asked(body, request.headers, 0, len(self.asked) + 1, 1, request))
        result = self.answer(body)
        return result if isinstance(result, web.StreamResponse) else web.json_response(result)
