"""What a person is told after a CFO run, read from the record alone."""

from dataclasses import dataclass

from humanbase.cfo.known import known_values
from humanbase.cfo.policies import REFERENCE_POLICIES
from sessions import Run, Study
from sessions.recorder import COMMAND, END
from sessions.values import Json
from sim_core.desk import Desk
from sim_core.replies import Observation, Reply
from sim_core.terms import Terms
from sim_core.truth import Truth
from sim_core.units import date_label


@dataclass(frozen=True)
class Debrief:
    """`known_cash` holds the month-end balances that the player learned; `policies` holds results by name."""

    run: Run
    truth: Truth
    known_cash: dict[int, float]
    policies: dict[str, Json]

    def widest_gap(self) -> tuple[int, float] | None:
        """The month whose true cash fell furthest below the player's latest figure, and that figure."""
        believed, worst, widest = self.known_cash[0], None, 0.0
        for month, cash in enumerate(self.truth.cash):
            believed = self.known_cash.get(month, believed)
            if believed - cash > widest:
                worst, widest = (month, believed), believed - cash
        return worst


def read_debrief(study: Study, run_id: str) -> Debrief | None:
    """None for a run that is open, or that was ended from outside and so has no stored truth."""
    run, end = study.runs.get(run_id), study.runs.last_event(run_id, END)
    if end is None or not end.reply:
        return None
    terms = Terms.model_validate(study.runs.conditions(run.conditions).data["terms"])
    opening = Observation(
        month=1,
        date=date_label(1),
        tool_calls_left=terms.tool_calls_per_month,
        funding_pending=False,
        news=(),
        notes=(),
        outcome=None,
    )
    steps = [(event.data, Reply.model_validate(event.reply)) for event in study.runs.events(run.id, COMMAND)]
    known = known_values(Desk(terms, opening, steps), "cash")
    return Debrief(run, Truth.model_validate(end.reply), known, _policy_results(study, run))


def _policy_results(study: Study, run: Run) -> dict[str, Json]:
    results = {}
    for other in study.runs.find(item=run.item, conditions=run.conditions, status="finished"):
        if (player := study.players.get(other.player_id)).kind == "policy":
            results[player.name] = other.result
    return {name: results[name] for name in REFERENCE_POLICIES if name in results}
