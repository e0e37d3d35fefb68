"""A further benchmark that comes with humanbase is like a plug-in that is always installed."""

from importlib.metadata import EntryPoint, EntryPoints, distribution
from types import SimpleNamespace

import pytest

from sessions import StudyError
from sessions.protocol import benchmarks
from sessions.protocol.protocol import read_protocol
from sessions.protocol.starter_files import write_starter_files


def starter(folder):
    benchmarks.built_in.cache_clear()
    benchmarks.installed.cache_clear()
    folder.mkdir()
    write_starter_files(folder)
    path = folder / "study.toml"
    return path.read_text(encoding="utf-8"), read_protocol(path).recorded()


def test_it_is_not_loaded_and_changes_nothing_until_a_study_names_it(tmp_path, monkeypatch):
    before = starter(tmp_path / "before")
    third = EntryPoint("atlas", "cannot_be_imported:Atlas", benchmarks.GROUP)
    own = EntryPoints([third, *distribution("humanbase").entry_points])
    with monkeypatch.context() as patch:
        patch.setattr(benchmarks, "distribution", lambda name: SimpleNamespace(entry_points=own))
        patch.setattr(benchmarks, "entry_points", own.select)
        assert starter(tmp_path / "after") == before
        (tmp_path / "named.toml").write_text('benchmarks = ["atlas"]', encoding="utf-8")
        with pytest.raises(StudyError, match="atlas cannot be loaded"):
            read_protocol(tmp_path / "named.toml")
    benchmarks.installed.cache_clear()
