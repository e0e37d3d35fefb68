"""A task whose scorers give every kind of value. It runs in Inspect's Python."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, includes, mean, scorer


@scorer(metrics={"length": [mean()], "polite": [mean()]})
def style():
    async def score(state, target):
        answer = state.output.completion
        return Score(value={"length": len(answer) / 100, "polite": "please" in answer})

    return score


@task
def letters(limit: int | None = None):
    samples = [Sample(f"Write to {name}.", target=f"Dear {name}") for name in ("Ana", "Bo", "Cy")]
    return Task(samples, scorer=[includes(), style()], time_limit=limit)
