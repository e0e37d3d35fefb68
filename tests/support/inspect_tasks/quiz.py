"""Small tasks for the tests of studies. They run in Inspect's Python."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes, model_graded_qa


@task
def capitals(count: int = 3):
    pairs = [("France", "Paris"), ("Peru", "Lima"), ("Kenya", "Nairobi")][:count]
    return Task(
        [Sample(f"Name the capital of {land}.", target=city) for land, city in pairs], scorer=includes()
    )


@task
def graded():
    sample = Sample("Why is the sky blue?", target="It mentions Rayleigh scattering.", id="sky")
    return Task([sample], scorer=model_graded_qa())
