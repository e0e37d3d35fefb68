"""The items that people have played, each under the very conditions that they had."""

from collections.abc import Callable

from humanbase.errors import UserError
from sessions import Study
from sessions.rulings import fault_report
from sessions.runs import Conditions, Purpose

# Neither of these ever enters a result, so a model's run would have nothing to stand beside.
_NOT_PLAYED = ("abandoned", "technical_fault")


def people_items(
    study: Study, benchmark: str, purpose: Purpose, wanted: Callable[[Conditions], bool]
) -> list[tuple[Conditions, list[int]]]:
    """Seeds or task ids, by conditions, from people's runs with this purpose. Raises if there are none."""
    played = [
        run
        for player in study.players.all()
        if player.kind == "human"
        for run in study.runs.find(player_id=player.id, benchmark=benchmark)
        if run.status not in _NOT_PLAYED or fault_report(study, run) is not None
    ]
    conditions = {key: study.runs.conditions(key) for key in sorted({run.conditions for run in played})}
    played = [run for run in played if wanted(conditions[run.conditions])]
    items: dict[str, set[int]] = {}
    for run in played:
        if run.purpose == purpose:
            items.setdefault(run.conditions, set()).add(int(run.item))
    if not items:
        others = " or ".join(f"--purpose {other}" for other in sorted({run.purpose for run in played}))
        remedy = f"add {others} to match their other runs" if others else "wait for them, or name the items"
        raise UserError(f"People have no {purpose} {benchmark} runs to match in this study; {remedy}.")
    return [(conditions[key], sorted(items[key])) for key in conditions if key in items]
