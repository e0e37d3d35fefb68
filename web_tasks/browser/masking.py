"""Hides passwords, login headers and login cookies, and leaves every other byte as the graders need it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote_plus

from pydantic import JsonValue

MASK = "MASKED"

# Shorter secrets are hidden only where they fill a whole field: as substrings they would hit ordinary text.
SHORTEST_ANYWHERE = 8
SHORTEST_AS_FIELD = 4

_SECRET_FIELD = re.compile(
    r"passw|passphrase|passcode|(?<![a-z])(pwd|pass)(?![a-z])|secret|token|api_?key", re.I
)
_SECRET_HEADER = re.compile(r"authorization|auto-login|token|api-?key|secret", re.I)
_LOGIN_COOKIE = re.compile(r"sess|token|auth|remember|login|sign_in|jwt|^admin$|(?<![a-z])sid$", re.I)
_FORM_FIELD = re.compile(r"(?<![^?&#])([^=&?#]+)=([^&#]*)")
_MULTIPART_FIELD = re.compile(r'(; name="([^"]*)"\r\n(?:[^\r\n]+\r\n)*\r\n)(.*?)(?=\r\n--)', re.S)
_ADDRESS_HEADERS = ("referer", "location", ":path")


class Masker:
    def __init__(self) -> None:
        self._secrets: dict[str, str] = {}
        self._login_cookies: set[str] = set()

    def learn_secret(self, source: str, value: str) -> None:
        """Hide this value from now on. It replaces the source's last one, such as a half-typed password."""
        self._secrets[source] = value

    def learn_login_cookies(self, cookies: Iterable[Mapping[str, Any]]) -> None:
        """Of a browser's cookies, those that a page's scripts may not read."""
        for cookie in cookies:
            if cookie.get("httpOnly"):
                self._login_cookies.add(cookie["name"])
                if len(cookie["value"]) >= 2 * SHORTEST_ANYWHERE:
                    self.learn_secret(f"cookie {cookie['value']}", cookie["value"])

    def text(self, text: str) -> str:
        for secret in sorted(self._secrets.values(), key=len, reverse=True):
            if len(secret) >= SHORTEST_ANYWHERE:
                for spelling in (
                    secret,
                    quote(secret, safe=""),
                    quote_plus(secret),
                    json.dumps(secret)[1:-1],
                ):
                    text = text.replace(spelling, MASK)
        return text

    def url(self, url: str) -> str:
        without_account = re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
        return re.sub(r"[?#].*", lambda rest: self._form(rest[0]), without_account)

    def data(self, value: JsonValue) -> JsonValue:
        """Any JSON value, with known secrets hidden in its strings."""
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def body(self, text: str, mime_type: str) -> str:
        if "multipart/form-data" in mime_type:
            return self.text(_MULTIPART_FIELD.sub(lambda m: m[1] + self._field(m[2], m[3]), text))
        try:
            parsed = json.loads(text)
            hidden = self._json_fields("", parsed)
        except (ValueError, RecursionError):
            return self._form(text)
        return self.text(text if hidden == parsed else json.dumps(hidden))

    def header(self, name: str, value: str) -> str:
        name = name.lower()
        if name == "cookie":
            return "; ".join(self._cookie(pair.strip()) for pair in value.split(";"))
        if name == "set-cookie":
            pair, mark, attributes = value.partition(";")
            if "httponly" in attributes.lower():
                self._login_cookies.add(pair.partition("=")[0].strip())
            return self._cookie(pair.strip()) + mark + attributes
        if _SECRET_HEADER.search(name):
            return MASK
        return self.url(value) if name in _ADDRESS_HEADERS else self.text(value)

    def _cookie(self, pair: str) -> str:
        name = pair.partition("=")[0]
        return (
            f"{name}={MASK}" if name in self._login_cookies or _LOGIN_COOKIE.search(name) else self.text(pair)
        )

    def _is_secret(self, name: str, value: str) -> bool:
        known = len(value) >= SHORTEST_AS_FIELD and value in self._secrets.values()
        return known or bool(value and _SECRET_FIELD.search(name))

    def _field(self, name: str, value: str) -> str:
        return MASK if self._is_secret(name, value) else value

    def _form(self, text: str) -> str:
        def hide(field: re.Match[str]) -> str:
            secret = self._is_secret(unquote_plus(field[1]), unquote_plus(field[2]))
            return f"{field[1]}={MASK}" if secret else field[0]

        return self.text(_FORM_FIELD.sub(hide, text))

    def _json_fields(self, name: str, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {key: self._json_fields(key, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._json_fields(name, item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        return MASK if self._is_secret(name, str(value)) else value
