"""The network trace, written a line at a time so that a killed process loses none of it."""

import json
from collections.abc import Callable
from pathlib import Path

from web_tasks.browser.har import Entry

TRACE = "network.har"
JOURNAL = "network.jsonl"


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
