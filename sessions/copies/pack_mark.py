"""The mark by which a pack knows that it is one."""

from dataclasses import dataclass

from sessions.record.records import Fact
from sessions.study import Study


@dataclass(frozen=True)
class PackMark(Fact):
    """Tells a pack's own screens that it is one. A merge never relies on it."""

    kind = "pack"


def is_pack(study: Study) -> bool:
    return bool(PackMark.all(study))
