"""Replacing a function of Inspect, for which many modules each have a name of their own."""

import sys
from collections.abc import Callable
from typing import Any


def replace_everywhere(function: Callable[..., Any], other: Callable[..., Any]) -> None:
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        if names.get(function.__name__) is function and not module.__name__.startswith(f"{__package__}."):
            names[function.__name__] = other
