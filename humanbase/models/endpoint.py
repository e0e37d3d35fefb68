"""Where a model is served, and the key that must never be written down."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from humanbase.errors import UserError
from humanbase.models import DEFAULT_KEY_VARIABLE

DEFAULT_ADDRESS = "https://api.openai.com/v1"

# Anything shorter is a local server's placeholder, such as "ollama", and may be an ordinary word in a reply.
_SHORTEST_SECRET = 8
_HIDDEN = "<key>"


@dataclass(frozen=True)
class Endpoint:
    address: str
    key_variable: str = DEFAULT_KEY_VARIABLE
    key: str = field(default="", repr=False)

    @classmethod
    def find(cls, address: str | None, key_variable: str = DEFAULT_KEY_VARIABLE) -> "Endpoint":
        """A server of the user's own needs no key, unless they named a variable for one."""
        address = _checked(address or os.environ.get("OPENAI_BASE_URL") or DEFAULT_ADDRESS)
        key = os.environ.get(key_variable, "").strip()
        if not key and key_variable != DEFAULT_KEY_VARIABLE:
            # What was given may be the key itself, so only something that looks like a name is repeated.
            named = key_variable if re.fullmatch(r"[A-Z][A-Z0-9_]{0,39}", key_variable) else "that you named"
            raise UserError(
                f"The environment variable {named} is not set; put the key in a variable, and give its name."
            )
        if not key and address == DEFAULT_ADDRESS:
            raise UserError(
                f"{key_variable} is not set; set it to your key, or give the address of another server "
                "with --base-url."
            )
        if not re.fullmatch(r"[!-~]*", key):
            raise UserError(
                f"{key_variable} holds a space or a character that no key has; copy the key again."
            )
        return cls(address, key_variable, key)

    @property
    def output_limit_name(self) -> str:
        """OpenAI's newer models refuse the older name, and most other servers know only that one."""
        host = urlsplit(self.address).hostname or ""
        return "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"

    def without_key(self, text: str) -> str:
        return text.replace(self.key, _HIDDEN) if len(self.key) >= _SHORTEST_SECRET else text

    def safe_to_quote(self, complaint: str) -> str:
        """A server's complaint on one short line. Keys are echoed in part, so any word with a piece goes."""
        size = min(len(self.key), _SHORTEST_SECRET)
        starts = range(len(self.key) - size + 1) if size > 3 else ()
        pieces = [self.key[start : start + size] for start in starts]
        words = [
            _HIDDEN if any(piece in word for piece in pieces) else word
            for word in complaint.split(maxsplit=200)[:200]
        ]
        return "".join(filter(str.isprintable, " ".join(words)))[:300].rstrip(".")


def _checked(address: str) -> str:
    address = address.strip().rstrip("/").removesuffix("/chat/completions")
    if any(mark in address for mark in "@?#"):
        raise UserError(
            "The model's address holds a login or a query, which would be recorded; give the plain address, "
            f"and put the key in {DEFAULT_KEY_VARIABLE}."
        )
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in address or not address.isprintable():
        raise UserError(f"{address[:100]!r} is not a web address; write it like http://localhost:11434/v1.")
    return address
