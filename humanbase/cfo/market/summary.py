"""What to tell a coordinator who has just frozen some series."""

from collections.abc import Sequence

from humanbase.cfo.market.frozen import Series
from humanbase.cfo.scenarios import cfo_conditions
from sessions import Study
from sessions.errors import StudyError
from sim_core import SimulationError


def series_table(series: Sequence[Series]) -> str:
    width = max(len(each.name) for each in series)
    return "\n".join(
        f"{each.name:<{width}}  {min(each.values)} to {max(each.values)}  "
        f"{len(each.values):>5,} values  from {each.source}"
        for each in series
    )


def readiness(study: Study) -> str:
    """Whether the protocol's scenario can now be played, and on which market."""
    try:
        conditions = cfo_conditions(study, None)
    except (SimulationError, StudyError) as error:
        return (
            f"Warning: new runs cannot start yet. {error} "
            "`humanbase market clear` goes back to the stylised path."
        )
    scenario = conditions["scenario"]
    if conditions["market"]["source"] == "stylised":
        return f"The series are frozen, but scenario {scenario['name']!r} keeps to its own stylised path."
    return (
        f"New runs of {scenario['name']!r} use these real series from {scenario['market']['start']}. "
        "Runs already begun keep their market, and are compared apart."
    )
