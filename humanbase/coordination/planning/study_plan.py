"""What a planned study can detect, and what it will cost."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from humanbase.analysis.measures import measures_now, primary_outcome
from humanbase.benchmark.interface import Benchmark, find_benchmark
from humanbase.benchmark.resources import resources_of
from humanbase.coordination.planning.estimates import (
    FORM_MINUTES,
    TRAINING_MINUTES,
    expected_seconds,
    finishers,
    run_cost,
)
from humanbase.coordination.planning.power_plan import USUAL_SIZE, plan
from humanbase.coordination.planning.power_question import PowerQuestion
from humanbase.errors import UserError
from humanbase.formats import counted, duration, listed, people
from sessions import Study
from sessions.people.assignment import assignment_of
from sessions.people.person import is_pilot, participants
from sessions.protocol.protocol import ListedModel


def study_plan(study: Study, parts: Sequence[Sequence[str]]) -> dict[str, str]:
    """Texts under their headings. `parts` has, for each person, the names of the benchmarks that they do."""
    sizes = Counter(find_benchmark(name) for names in parts for name in names)
    powers = [_power(study, benchmark, size) for benchmark, size in sizes.items()]
    groups = Counter(tuple(sorted(names)) for names in parts)
    costs = [_people_cost(study, names, size, named=len(groups) > 1) for names, size in groups.items()]
    costs += [_model_cost(study, sizes, model) for model in study.protocol.models]
    assumed = [*filter(None, (assumed for _, assumed in powers)), *_bases(study, list(sizes))]
    needs = [line for benchmark, size in sizes.items() for line in resources_of(benchmark).plan(study, size)]
    return {
        "What it can detect": "\n".join(found for found, _ in powers),
        "What it will cost, roughly": "\n".join(costs),
        **({"What keeps waiting short": "\n".join(needs)} if needs else {}),
        "What this assumes": "\n".join(assumed),
    }


def planned_parts(study: Study) -> list[Sequence[str]]:
    """For its places, or else those who are invited, or else a usual number of people."""
    protocol, invited = study.protocol, [one for one in participants(study) if not is_pilot(one)]
    if protocol.enrolment or not invited:
        return [protocol.benchmarks] * (protocol.enrolment.places if protocol.enrolment else USUAL_SIZE)
    assignments = filter(None, (assignment_of(study, player) for player in invited))
    return [[part.benchmark for part in assignment.parts] for assignment in assignments]


def _power(study: Study, benchmark: Benchmark, size: int) -> tuple[str, str]:
    if size < 2:
        return f"{benchmark.title}: one person gives no interval and no test.", ""
    try:
        outcome = primary_outcome(measures_now(study, benchmark), study.protocol.primary_outcome).name
        assumed, _, *found = plan(study, PowerQuestion(outcome, min(size, 2000), brief=True), benchmark)
    except UserError as error:
        return f"{benchmark.title}: {error}", ""
    return f"{benchmark.title}: {' '.join(found)}", f"{benchmark.title}: {assumed}"


def _people_cost(study: Study, names: Sequence[str], size: int, *, named: bool) -> str:
    benchmarks = list(map(find_benchmark, names))
    who = people(size) + f" for {listed([each.short_title for each in benchmarks])}" * named
    match seconds := expected_seconds(study, names):
        case []:
            unknown = next(each for each in benchmarks if each.effort(study) is None)
            return f"People: nothing says how long {unknown.title} takes; a pilot will."
        case [measured]:
            time = f"{duration(measured)} each (the median of {people(len(finishers(study, names)))} so far)"
        case _:
            time = f"{' to '.join(duration(round(each / 300) * 300) for each in seconds)} each"
    protocol = study.protocol
    if protocol.hourly_pay is None:
        return f"{who}, {time}. No hourly pay is set."
    pay = " to ".join(f"{size * each / 3600 * protocol.hourly_pay:,.0f}" for each in seconds)
    return f"{who}, {time}: {pay} {protocol.currency}, before any bonus or platform's fee."


def _model_cost(study: Study, sizes: Mapping[Benchmark, int], model: ListedModel) -> str:
    runs, tokens, dollars = 0, [0, 0], [0.0, 0.0]
    for benchmark in (each for each in sizes if each.model_loop):
        if (effort := benchmark.effort(study)) is None:
            return f"{model.model}: nothing says how many tokens {benchmark.title} takes."
        pool = benchmark.pool(study)
        runs += (played := model.trials * min(len(pool.items), sizes[benchmark] * pool.per_person))
        one = run_cost(effort, model)
        for end in (0, 1):
            tokens[end] += played * one.tokens[end]
            dollars[end] += played * one.dollars[end]
    price = " to ".join(f"${each:,.{0 if each >= 10 else 2}f}" for each in dollars)
    price = f"{price} at its list price" if dollars[1] else "no price is known"
    amount = " to ".join(f"{each / 1e6:,.1f}" for each in tokens)
    trials = f" ({model.trials} trials of each item)" if model.trials > 1 else ""
    return f"{model.model}, {counted(runs, 'run')}{trials}: {amount} million tokens; {price}."


def _bases(study: Study, benchmarks: list[Benchmark]) -> Iterator[str]:
    for benchmark in benchmarks:
        if effort := benchmark.effort(study):
            yield f"{benchmark.title}, time and tokens: {effort.basis}."
    yield (
        f"Forms add {FORM_MINUTES} minutes, and each tutorial {TRAINING_MINUTES}. A pilot replaces "
        "the guess of people's time. `humanbase study power` tries other assumptions, and "
        "`humanbase run check` measures a model's cost."
    )
