"""Benchmarks that are installed only for one test, in its own process."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from humanbase.benchmark.interface import find_benchmark
from humanbase.reports.rows import run_columns
from sessions.protocol import benchmarks, protocol


@contextmanager
def plugged_in(name, benchmark):
    benchmarks.installed()[name] = SimpleNamespace(
        value=f"{benchmark.__module__}:{benchmark.__name__}", load=lambda: benchmark
    )
    _forget()
    try:
        listed = SimpleNamespace(names=set(benchmarks.installed()))
        with patch("humanbase.cli.commands.run.entry_points", return_value=listed):
            yield
    finally:
        del benchmarks.installed()[name]
        _forget()


def _forget():
    for cached in (find_benchmark, run_columns, protocol._protocol_model):
        cached.cache_clear()
