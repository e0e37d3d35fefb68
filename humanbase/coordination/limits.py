"""How many desks and browsers `serve` offers: what the machine holds, unless the coordinator says."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from humanbase.coordination.control_groups import cores_allowed, memory_left
from sessions import Study
from sessions.files.text import write_whole

# They belong to this machine, so backups and packs leave them out, like all hidden files of this folder.
_FILE = Path("artifacts", ".limits")
# With room to spare over the figures in docs/performance.md.
_DESK_BYTES, _BROWSER_BYTES = 80 * 10**6, 600 * 10**6
_DESKS_A_CORE, _BROWSERS_A_CORE = 60, 3


@dataclass(frozen=True)
class Machine:
    free_bytes: int
    cores: int

    @classmethod
    def now(cls, root: Path = Path("/")) -> "Machine":
        """Only free memory counts, since the study's sites may run here too."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return cls(
            min([psutil.virtual_memory().available, *memory_left(root)]), min([cores, *cores_allowed(root)])
        )

    @property
    def browsers(self) -> int:
        return max(1, min(self.cores * _BROWSERS_A_CORE, int(0.6 * self.free_bytes / _BROWSER_BYTES)))

    def desks(self, browsers: int, more_bytes: int = 0) -> int:
        """Beside this many browsers, if each takes `more_bytes`. Whoever has a browser has a desk too."""
        room = 0.8 * self.free_bytes - browsers * _BROWSER_BYTES
        fitting = int(room / (_DESK_BYTES + more_bytes)) + browsers
        return max(1, browsers, min(self.cores * _DESKS_A_CORE, fitting))


@dataclass(frozen=True)
class ChosenLimits:
    """What the console has set. A running server follows it, and None leaves a limit to the server."""

    desks: int | None = None
    browsers: int | None = None

    @classmethod
    def read(cls, study: Study) -> "ChosenLimits":
        try:
            return cls(
                **{name: int(n) for name, n in json.loads((study.folder / _FILE).read_bytes()).items()}
            )
        except (OSError, ValueError, TypeError, AttributeError):
            return cls()

    def save(self, study: Study) -> None:
        chosen = {name: number for name, number in asdict(self).items() if number}
        write_whole(study.folder / _FILE, json.dumps(chosen))
