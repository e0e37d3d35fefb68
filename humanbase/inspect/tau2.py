"""What is known of tau2-bench, as Inspect Evals has it."""

from collections.abc import Collection, Iterator

from humanbase.formats import listed

PREFIX = "inspect_evals/tau2_"
# Their reference stores an income as a whole number, and the tool is handed a float, so the data differ.
_FAULTY_IN_BANKING = (1, 2, 3, 6, 7, 23, 24, 25, 44, 47, 48, 58, 59, 63, 64, 66, 67, 68, 69)


def is_tau2(task: str) -> bool:
    return task.startswith(PREFIX)


def tau2_caveats(task: str, items: Collection[str]) -> Iterator[str]:
    if task != f"{PREFIX}banking":
        if is_tau2(task):
            yield "Results on tau2 depend on the customer's model, so compare them only where it is the same."
        return
    yield "Results on this port of tau2's banking domain are not comparable with tau2's own leaderboard."
    if faulty := [item for number in _FAULTY_IN_BANKING if (item := f"task_{number:03}") in items]:
        names = listed(faulty, len(faulty))
        yield f"In Inspect Evals 0.26.0, even the right actions may fail these samples: {names}."
