"""The one way by which a request reaches a model's server, whichever library wrote it."""

import contextlib
import ipaddress
import json
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from humanbase.models.endpoint import Endpoint
from humanbase.models.errors import FatalModelError, ModelFaultError
from sessions.values import Json

MAX_RESPONSE_BYTES = 8_000_000


@dataclass(frozen=True)
class Response:
    """`body` has been cleared of the key. Status 0 means that there was no connection, and it says why."""

    status: int
    body: str
    content_type: str = "application/json"
    retry_after: str = ""


class Connection:
    def __init__(self, endpoint: Endpoint, extra: Json) -> None:
        self.endpoint = endpoint
        self._extra = extra
        self._wants_reasoning_back = endpoint.provider == "deepseek"
        try:
            transport = httpx2.AsyncHTTPTransport(
                proxy=proxy_for(endpoint.address), limits=httpx2.Limits(max_keepalive_connections=256)
            )
        except (ValueError, ImportError, httpx2.InvalidURL):
            # The variable's value may hold a password, so it is not repeated.
            raise FatalModelError(
                "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used; name an http:// proxy, "
                "or unset the variable."
            ) from None
        self._http = httpx2.AsyncClient(transport=transport, timeout=httpx2.Timeout(None, connect=20))

    async def close(self) -> None:
        await self._http.aclose()

    async def post(self, request: Json, headers: Mapping[str, str], query: str = "") -> Response:
        request = request | self._extra
        replies = [message for message in request.get("messages", ()) if message["role"] == "assistant"]
        lacking = any("reasoning_content" not in reply for reply in replies)
        # DeepSeek wants this field in every turn, even where the model left it empty.
        if not (lacking and self._wants_reasoning_back):
            response = await self._send(request, headers, query)
            if not (lacking and response.status == 400 and "reasoning_content" in response.body):
                return response
        messages = [{"reasoning_content": "", **m} if m in replies else m for m in request["messages"]]
        response = await self._send(request | {"messages": messages}, headers, query)
        self._wants_reasoning_back |= response.status == 200
        return response

    async def _send(self, request: Json, headers: Mapping[str, str], query: str) -> Response:
        content = bytearray()
        try:
            async with self._http.stream(
                "POST",
                self.endpoint.url + (query and f"?{query}"),
                content=json.dumps(request).encode(),
                headers={**headers, "content-type": "application/json"},
                # On the way to another host, only the header `authorization` is dropped.
                follow_redirects=not any("api-key" in name for name in headers),
            ) as response:
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_RESPONSE_BYTES:
                        raise ModelFaultError(
                            f"{self.endpoint.address} sent more than {MAX_RESPONSE_BYTES:,} bytes; check the "
                            "address, or set --max-output-tokens."
                        )
        except httpx2.HTTPError as error:
            return Response(0, str(error) or type(error).__name__)
        kind, wait = (response.headers.get(name, "") for name in ("content-type", "retry-after"))
        return Response(response.status_code, self.cleaned(content.decode(errors="replace")), kind, wait)

    def cleaned(self, text: str) -> str:
        """JSON is written out again, so that no escape hides the key or stands for a broken character."""
        with contextlib.suppress(ValueError, RecursionError):
            text = json.dumps(json.loads(text, parse_constant=str), ensure_ascii=False)
        return self.endpoint.without_key(text).encode(errors="replace").decode()


def proxy_for(address: str) -> str | None:
    """The proxy that the environment names. A server on this machine is always reached directly."""
    parts = urlsplit(address)
    host = (parts.hostname or "").rstrip(".")
    try:
        number = ipaddress.ip_address(host)
        local = number.is_loopback or number.is_unspecified
    except ValueError:
        local = f".{host}".endswith(".localhost")
    if local or proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
