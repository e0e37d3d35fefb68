"""Who may come in: a known code, from our own page, and no guessing."""

import hmac
import secrets
import time
from collections import deque
from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web

from sessions import Player, Study
from sessions.codes import find_participant

GUESSES = 10
GUESS_WINDOW_SECONDS = 60
PASS_COOKIE = "humanbase-pass"
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Gate:
    def __init__(
        self, study: Study, public_url: str | None, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self._study = study
        self._public_url = public_url
        self._monotonic = monotonic
        self._secret = secrets.token_bytes()
        self._wrong_guesses: deque[tuple[float, str]] = deque()

    def admit(self, request: web.Request, code: str) -> Player:
        if not self._is_our_page(request):
            raise web.HTTPForbidden(text="This request came from another site. Open your own link instead.")
        client = self._client(request)
        # Someone who has been let in carries a pass, so a guesser on their network cannot lock them out.
        carried = request.cookies.get(PASS_COOKIE, "").encode(errors="replace")
        if (
            not hmac.compare_digest(carried, self.pass_for(code).encode())
            and self._guesses(client) >= GUESSES
        ):
            raise web.HTTPTooManyRequests(
                text="Too many wrong links were tried from here. Wait a minute, then open yours again.",
                headers={"Retry-After": str(GUESS_WINDOW_SECONDS)},
            )
        player = find_participant(self._study, code)
        if player is None:
            self._wrong_guesses.append((self._monotonic(), client))
            raise web.HTTPForbidden(
                text="This link is not valid. Check it against your invitation, or ask the coordinator."
            )
        return player

    def pass_for(self, code: str) -> str:
        return hmac.new(self._secret, code.encode(errors="replace"), "sha256").hexdigest()

    def _guesses(self, client: str) -> int:
        while self._wrong_guesses and self._wrong_guesses[0][0] < self._monotonic() - GUESS_WINDOW_SECONDS:
            self._wrong_guesses.popleft()
        return sum(guesser == client for _, guesser in self._wrong_guesses)

    def _client(self, request: web.Request) -> str:
        peer = request.remote or ""
        forwarded = request.headers.getall("X-Forwarded-For", [])
        # Only a proxy on this machine is believed, and only the address that it added itself.
        if self._public_url and forwarded and peer and ip_address(peer).is_loopback:
            return forwarded[-1].rpartition(",")[2].strip()
        return peer

    def _is_our_page(self, request: web.Request) -> bool:
        origin = request.headers.get("Origin")
        if origin is None:
            return True
        try:
            return _origin(origin) == _origin(self._public_url or f"http://{request.host}")
        except ValueError:
            return False


def _origin(address: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(address)
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS.get(parts.scheme)
