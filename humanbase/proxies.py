"""Which proxy a request takes. HTTP libraries send loopback through one too, and crash on an odd value."""

import ipaddress
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from humanbase.errors import UserError

_Transport = TypeVar("_Transport")


def transport_for(address: str, make: Callable[..., _Transport]) -> _Transport:
    """`make` is a transport class of httpx. A client that is given a transport reads no proxy variable."""
    try:
        return make(proxy=proxy_for(address))
    except Exception:  # The error would repeat the variable's value, which may hold a password.
        raise UserError(
            "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or the certificates in SSL_CERT_FILE, cannot "
            "be used; correct the variable or unset it. A proxy's address must begin with http://."
        ) from None


def proxy_for(address: str) -> str | None:
    """The proxy that the environment names. A server on this machine is always reached directly."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return None  # The request itself will name the mistake.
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
