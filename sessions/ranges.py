"""Lists of seeds and task ids, as they are written in a protocol and on the command line."""

import re

_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:[-–]\s*([0-9]{1,18})\s*)?")


def parse_ranges(value: object, limit: int) -> list[int]:
    """Text such as `3,7,10-12`, or a list, in order and without repeats. Errors say what is allowed."""
    parts = value if isinstance(value, list) else str(value).split(",")
    numbers: dict[int, None] = {}
    for part in parts:
        match = _RANGE.fullmatch(str(part))
        if match is None or int(match[2] or match[1]) < int(match[1]):
            raise ValueError('must be whole numbers from 0, or rising ranges, written as "3, 7, 10-20"')
        first, last = int(match[1]), int(match[2] or match[1])
        if len(numbers) + last - first >= limit:
            raise ValueError(f"must be at most {limit:,} numbers")
        numbers.update(dict.fromkeys(range(first, last + 1)))
    if not numbers:
        raise ValueError("must hold at least one number")
    return list(numbers)
