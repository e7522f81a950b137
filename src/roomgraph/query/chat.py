"""One exchange with a language model behind an OpenAI-compatible endpoint."""

import os
from collections.abc import Callable
from urllib.parse import urlsplit

from roomgraph.core.errors import RoomgraphError, needs_extra

Chat = Callable[[str, str], str]
"""From instructions and a message to the reply."""


class NoAnswer(RoomgraphError):
    """The endpoint works, but the model refused or said nothing."""


def connect(endpoint: str | None, model: str | None, timeout: float = 60, max_tokens: int | None = None) -> Chat:
    """There is no default endpoint. The key is ROOMGRAPH_API_KEY; OPENAI_API_KEY is sent to OpenAI alone."""
    if not endpoint or not model:
        raise RoomgraphError(
            "name an endpoint and a model, as in `endpoint=http://127.0.0.1:8000/v1` `llm=NAME`; "
            "nothing is sent anywhere without both"
        )
    with needs_extra("llm"):
        import openai
    try:
        address = urlsplit(endpoint)
        host, _ = address.hostname, address.port
    except ValueError:
        host = None
    if not host or address.scheme not in ("http", "https"):
        raise RoomgraphError("the endpoint must be a URL that starts with http:// or https://")
    is_openai = (address.scheme, host) == ("https", "api.openai.com")
    key = (os.environ.get("ROOMGRAPH_API_KEY") or (os.environ.get("OPENAI_API_KEY", "") if is_openai else "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise RoomgraphError("the API key has characters that a key can't have")
    private = {} if is_openai else {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
    client = openai.OpenAI(base_url=endpoint, api_key=key or "none", timeout=timeout, max_retries=0)

    def safe(text: object) -> str:
        return str(text).replace(key, "[key]") if len(key) > 3 else str(text)

    def chat(instructions: str, message: str) -> str:
        try:
            reply = client.chat.completions.create(
                model=model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": message}],
                max_tokens=max_tokens or openai.omit,
                extra_headers=private,
            )
            choice = reply.choices[0]
            content, refusal = choice.message.content, choice.message.refusal
        except openai.APITimeoutError:
            raise RoomgraphError(f"{host} did not answer within {timeout:g} s; `timeout=` allows longer") from None
        except openai.APIConnectionError:
            raise RoomgraphError(f"can't connect to {host}; is the server running, and the endpoint right?") from None
        except openai.APIStatusError as error:
            # A server that rejects a key may quote some of it.
            detail = (
                "check ROOMGRAPH_API_KEY" if error.status_code in (401, 403) else " ".join(safe(error.message).split())
            )
            raise RoomgraphError(
                f"{host} refused the request with status {error.status_code}: {detail[:300]}"
            ) from None
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            raise RoomgraphError(f"{host} sent a malformed reply that is not a chat completion") from None
        if refusal or choice.finish_reason == "content_filter":
            raise NoAnswer(f"the model refused to answer: {safe(refusal or 'content filter')}")
        if not isinstance(content, str) or not content.strip():
            raise NoAnswer("the model's reply is empty")
        return safe(content.strip())

    return chat
