"""Hugging Face's loaders read a local data set anew each time.

From their caches they would miss an edit, and the files would not be among those that the task has opened.
"""

import functools
import importlib
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspect_ai.dataset import hf_dataset

from .patching import replace_everywhere

_FORMATS = ("csv", "json", "parquet", "arrow", "text")
_ANEW = {"download_mode": "force_redownload"}


def install(code: Iterable[str]) -> None:
    _never_cached(hf_dataset, cached=False, **_ANEW)
    # The library takes seconds to import.
    if any(b"load_dataset" in Path(file).read_bytes() for file in code):
        with suppress(ImportError):
            _never_cached(importlib.import_module("datasets").load_dataset, **_ANEW)


def _never_cached(load: Callable[..., Any], **anew: Any) -> None:
    @functools.wraps(load)
    def loading(*arguments: Any, **options: Any) -> Any:
        path = inspect.signature(load).bind(*arguments, **options).arguments["path"]
        has_own_files = path in _FORMATS and "://" not in str(options.get("data_files"))
        return load(*arguments, **(options | anew if has_own_files or Path(path).exists() else options))

    replace_everywhere(load, loading)
