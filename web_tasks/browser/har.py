"""The network trace as masked HAR 1.2, written a line at a time so that a killed process loses none of it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

from web_tasks.browser.masking import Masker

Headers = Sequence[tuple[str, str]]
Entry = dict[str, Any]

LARGEST_BODY = 2_000_000
NO_RESPONSE = -1

TRACE = "network.har"
JOURNAL = "network.jsonl"


@dataclass
class Exchange:
    """What is known so far of one request. It holds secrets, so it is never written as it is."""

    number: int
    method: str
    url: str
    request_headers: Headers
    request_body: bytes | None
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    milliseconds: float = 0
    status: int = NO_RESPONSE
    status_text: str = ""
    response_headers: Headers = ()
    response_body: bytes | None = None


def header(headers: Headers, name: str) -> str:
    return next((value for key, value in headers if key.lower() == name), "")


def har_entry(exchange: Exchange, masker: Masker) -> Entry:
    # The response goes first: a cookie that it marks as HttpOnly is then hidden in the request too.
    response = _response(exchange, masker)
    return {
        "startedDateTime": exchange.started.isoformat(timespec="milliseconds"),
        "time": exchange.milliseconds,
        "request": _request(exchange, masker),
        "response": response,
        "cache": {},
        "timings": {"send": 0, "wait": exchange.milliseconds, "receive": 0},
    }


def _request(exchange: Exchange, masker: Masker) -> Entry:
    url = masker.url(exchange.url)
    headers = [(name, masker.header(name, value)) for name, value in exchange.request_headers]
    cookies = [pair for pair in header(headers, "cookie").split("; ") if pair]
    request = {
        "method": exchange.method,
        "url": url,
        "queryString": _pairs(parse_qsl(urlsplit(url).query, keep_blank_values=True)),
        **_message(headers, cookies, exchange.request_body),
    }
    if exchange.request_body:
        request["postData"] = _content(exchange.request_body, header(headers, "content-type"), masker)
    return request


def _response(exchange: Exchange, masker: Masker) -> Entry:
    headers = [(name, masker.header(name, value)) for name, value in exchange.response_headers]
    cookies = [value.partition(";")[0] for name, value in headers if name.lower() == "set-cookie"]
    location = header(headers, "location")
    body = exchange.response_body
    return {
        "status": exchange.status,
        "statusText": exchange.status_text,
        "redirectURL": location and _resolve(masker.url(exchange.url), location),
        "content": {"size": len(body or b""), **_content(body, header(headers, "content-type"), masker)},
        **_message(headers, cookies, body),
    }


def _resolve(base: str, location: str) -> str:
    try:
        return urljoin(base, location)
    except ValueError:
        return location


def _message(headers: Headers, cookies: list[str], body: bytes | None) -> Entry:
    return {
        "httpVersion": "HTTP/1.1",
        "headers": _pairs(headers),
        "cookies": _pairs([cookie.partition("=")[::2] for cookie in cookies]),
        "headersSize": -1,
        "bodySize": -1 if body is None else len(body),
    }


def _content(body: bytes | None, mime_type: str, masker: Masker) -> Entry:
    if body is None or len(body) > LARGEST_BODY:
        return {"mimeType": mime_type}
    return {"mimeType": mime_type, "text": masker.body(body.decode(errors="replace"), mime_type)}


def _pairs(pairs: Headers) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]


class Journal:
    """A later line about the same request replaces the earlier ones."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file = (folder / JOURNAL).open("ab")

    def write(self, number: int, entry: Entry) -> None:
        if not self._file.closed:
            self._file.write(json.dumps([number, entry]).encode() + b"\n")
            self._file.flush()

    def close(self) -> None:
        self._file.close()


def seal(folder: Path, write_whole: Callable[[Path, bytes], object]) -> Path | None:
    """Turn the folder's journal into a HAR file, in the order the requests began. Harmless to repeat."""
    journal, trace = folder / JOURNAL, folder / TRACE
    if journal.exists():
        entries: dict[int, Entry] = {}
        with journal.open("rb") as lines:
            for line in lines:
                try:
                    number, entry = json.loads(line)
                except ValueError:
                    continue  # The line that a kill cut short.
                entries[number] = entry
        creator = {"name": "humanbase", "version": "1"}
        log = {"version": "1.2", "creator": creator, "entries": [entries[key] for key in sorted(entries)]}
        write_whole(trace, json.dumps({"log": log}).encode())
        journal.unlink()
    return trace if trace.exists() else None
