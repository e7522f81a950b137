"""One exchange with a language model behind an OpenAI-compatible endpoint."""

import os
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from roomgraph.core.errors import RoomgraphError, needs_extra

if TYPE_CHECKING:
    import httpx2

OPENAI = ("https", "api.openai.com")
RETRIES = 5
FIRST_PAUSE = 0.5
"""In seconds, after a 429 that doesn't say how long to wait. It doubles each time."""

# The opening tag may be part of the model's template, and so missing; the closing one is missing if it was cut short.
_THINKING = re.compile(r"(?s)\A.*</think(ing)?>|<think(ing)?>.*")


class Answer(NamedTuple):
    text: str
    is_cut: bool
    """Whether it ended at the limit on tokens."""


Chat = Callable[[str, str], Answer]
"""From instructions and a message to the answer."""


class NoAnswer(RoomgraphError):
    """The endpoint works, but the model refused or said nothing."""


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]


class Endpoint:
    """A `Chat`. There is no default endpoint. The key is ROOMGRAPH_API_KEY; OPENAI_* goes to OpenAI alone.

    `timeout` is the whole wait for an answer, in seconds, with all its retries.
    """

    def __init__(self, url: str | None, model: str | None, timeout: float = 60, max_tokens: int | None = None) -> None:
        if not url or not model:
            raise RoomgraphError(
                "name an endpoint and a model, as in `endpoint=http://127.0.0.1:8000/v1` `llm=NAME`; "
                "nothing is sent anywhere without both"
            )
        try:
            address = urlsplit(url)
            self.host, _ = address.hostname, address.port
        except ValueError:
            self.host = None
        if not self.host or address.scheme not in ("http", "https"):
            raise RoomgraphError("the endpoint must be a URL that starts with http:// or https://")
        self.url = address._replace(path=address.path.rstrip("/") + "/chat/completions").geturl()
        self.model, self.timeout, self.max_tokens = model, timeout, max_tokens
        is_openai = (address.scheme, self.host) == OPENAI
        # OpenAI's reasoning models refuse the older option, and Ollama ignores the newer one.
        self.token_option = "max_completion_tokens" if is_openai else "max_tokens"
        openai = os.environ if is_openai else {}
        self.key = (os.environ.get("ROOMGRAPH_API_KEY") or openai.get("OPENAI_API_KEY", "")).strip()
        headers = {
            "Authorization": self.key and f"Bearer {self.key}",
            "OpenAI-Organization": openai.get("OPENAI_ORG_ID"),
            "OpenAI-Project": openai.get("OPENAI_PROJECT_ID"),
        }
        self.headers = {name: value for name, value in headers.items() if value}
        if not all(value.isascii() and value.isprintable() for value in self.headers.values()):
            raise RoomgraphError("the API key has characters that a key can't have")

    def __call__(self, instructions: str, message: str) -> Answer:
        import asyncio  # with httpx2, too slow to import for every command

        with needs_extra("llm"):
            import httpx2
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": message}]
        try:
            response = asyncio.run(asyncio.wait_for(self._exchange(messages), self.timeout))
        except TimeoutError:
            raise RoomgraphError(
                f"{self.host} did not answer within {self.timeout:g} s; `timeout=` allows longer"
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError):
            raise RoomgraphError(f"can't reach {self.host}; is the server running, and the endpoint right?") from None
        if not response.is_success:
            # A server that rejects a key may quote some of it.
            is_key = response.status_code in (401, 403)
            detail = "check ROOMGRAPH_API_KEY" if is_key else " ".join(self._without_key(response.text).split())
            raise RoomgraphError(f"{self.host} refused the request with status {response.status_code}: {detail[:300]}")
        return self._answer(response.content)

    async def _exchange(self, messages: list[dict[str, str]]) -> "httpx2.Response":
        import asyncio

        import httpx2

        deadline = time.monotonic() + self.timeout
        async with httpx2.AsyncClient(headers=self.headers, timeout=None) as client:
            for attempt in range(RETRIES + 1):
                limit: dict[str, Any] = {self.token_option: self.max_tokens} if self.max_tokens else {}
                response = await client.post(self.url, json={"model": self.model, "messages": messages} | limit)
                pause = _pause(response, attempt)
                if response.status_code == 400 and "max_tokens" in limit and "max_completion_tokens" in response.text:
                    self.token_option = "max_completion_tokens"  # one of OpenAI's models, behind another's endpoint
                elif response.status_code == 429 and attempt < RETRIES and time.monotonic() + pause < deadline:
                    await asyncio.sleep(pause)
                else:
                    break
        return response

    def _answer(self, content: bytes) -> Answer:
        try:
            choice = msgspec.json.decode(content, type=_Completion).choices[0]
        except (ValueError, msgspec.DecodeError, IndexError):
            raise RoomgraphError(f"{self.host} sent a malformed reply that is not a chat completion") from None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise NoAnswer(
                f"the model refused to answer: {self._without_key(choice.message.refusal or 'content filter')}"
            )
        text, is_cut = _THINKING.sub("", choice.message.content or "").strip(), choice.finish_reason == "length"
        if not text and is_cut:
            raise NoAnswer("the model reached the token limit before it answered; `max_tokens=` allows more")
        if not text:
            raise NoAnswer("the model's reply is empty")
        return Answer(self._without_key(text), is_cut)

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) > 3 else text


def _pause(response: "httpx2.Response", attempt: int) -> float:
    asked = response.headers.get("Retry-After", "")
    return float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else FIRST_PAUSE * 2**attempt
