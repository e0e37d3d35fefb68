"""The methods, written from the record. A sentence appears only where the record bears it out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from humanbase.analysis.agreement import agreement
from humanbase.analysis.cohorts import Cohort, GradedRun
from humanbase.analysis.comparison import Comparison, Section
from humanbase.analysis.pairs import Pair
from humanbase.analysis.participant_flow import Flow
from humanbase.analysis.standing import Rulings
from humanbase.analysis.unseen import UNKNOWN_HEADROOM
from humanbase.benchmark.interface import find_benchmark
from humanbase.formats import counted, dollars, duration, listed, people, percent
from humanbase.participants.tutorials import tutorials_finished
from humanbase.reports.benchmark_report import report_of
from humanbase.reports.headline import looks_sentence
from humanbase.reports.notation import gap_notation, notation
from humanbase.reports.recruitment import pay, recruitment
from humanbase.reports.tables import why_missing
from sessions import Study
from sessions.people.answers import answer_rows
from sessions.people.assignment import assignment_of
from sessions.people.person import is_pilot, participants
from sessions.people.protocol_changes import protocol_changes
from sessions.people.reviews import opinions
from sessions.protocol.protocol import PROTOCOL


def methods(study: Study, comparison: Comparison, flow: Flow) -> list[str]:
    paragraphs: list[Iterable[str]] = [_participants(study, flow)]
    for section in comparison.sections:
        if section.cohorts:
            grading = _grading(study, comparison.rulings, section)
            paragraphs += [_playing(study, section), grading, _analysis(section)]
    if comparison.early_looks:
        paragraphs.append([looks_sentence(comparison.early_looks)])
    runs = [run for section in comparison.sections for run in _runs(section)]
    if versions := sorted({run.provenance.program for run in runs if run.provenance.program}):
        paragraphs.append([f"Runs were recorded by humanbase {listed(versions)}."])
    return [paragraph for sentences in paragraphs if (paragraph := " ".join(sentences))]


def played(section: Section) -> str | None:
    """How many people, runs and items there were."""
    if not (humans := section.humans):
        return None
    time = f", in a median of {duration(humans.median_seconds)} a run" if humans.median_seconds else ""
    items = counted(len(humans.items), section.benchmark.item_name)
    return f"{people(humans.people)} gave {counted(len(humans.runs), 'counted run')} on {items}{time}."


def training(study: Study, section: Section) -> str | None:
    """What those whose runs count did with the tutorial."""
    players = [study.players.get(one) for one in set(section.cohorts[0].players)] if section.humans else []
    ways = dict.fromkeys(("finished the tutorial", "skipped or gave up the tutorial", "had no tutorial"), 0)
    finished, skipped, none = ways
    for player in (player for player in players if not player.is_guest):
        endings = tutorials_finished(study, player, section.benchmark.name)
        ways[finished if any(endings) else skipped if endings else none] += 1
    counts = [f"{count:,} {way}" for way, count in ways.items() if count]
    return f"Of those with counted runs, {listed(counts)}." if counts else None


def _runs(section: Section) -> list[GradedRun]:
    return [run for cohort in section.cohorts for run in cohort.runs]


def _participants(study: Study, flow: Flow) -> Iterator[str]:
    yield from recruitment(flow)
    yield from pay(study)
    if checks := [row for row in answer_rows(study) if row.form == "check" and not row.pilot]:
        wrong = counted(sum(row.tries - bool(row.accepted) for row in checks), "wrong answer")
        yield f"{people(len({row.player for row in checks}))} answered questions on the rules, with {wrong}."
    yield from describe_draw(study)
    if changes := protocol_changes(study, advice=False):
        yield f"The protocol changed during the study: {' '.join(changes)}"


def _playing(study: Study, section: Section) -> Iterator[str]:
    yield from report_of(section.benchmark).methods(section)
    yield from report_of(section.benchmark).amendments(study, section)
    yield from report_of(section.benchmark).differences(study, section)
    yield from filter(None, (played(section), training(study, section)))
    yield from (_machine(study, each) for each in section.cohorts if each.kind in ("model", "external"))
    if scripts := [cohort.name for cohort in section.cohorts if cohort.kind == "policy"]:
        yield f"Scripted policies, which are neither people nor models, set the scale: {listed(scripts)}."
    limits: dict[str, dict[str, None]] = defaultdict(dict)
    for cohort in (cohort for cohort in section.cohorts if cohort.kind != "policy"):
        for made in (run.provenance for run in cohort.runs):
            both = [duration(made.time_limit_seconds)] if made.time_limit_seconds else []
            both += [counted(made.step_limit, "step")] if made.step_limit else []
            limit = " and ".join(both) or ("not on record" if made.graded_elsewhere else "none")
            limits[limit][cohort.label] = None
    if list(limits) == ["none"]:
        yield "Runs had no time limit."
    elif limits:
        sides = "; ".join(f"{limit} for {listed(list(who))}" for limit, who in limits.items())
        yield f"The limit for a run was {sides}."


def _machine(study: Study, cohort: Cohort) -> str:
    runs = f"{counted(len(cohort.runs), 'run')} on {counted(len(cohort.items), cohort.benchmark.item_name)}"
    if cohort.is_played_back:
        return f"The recording of {cohort.name} gave {runs}."
    if cohort.kind == "external":
        return f"The outside program {cohort.name} gave {runs}, unsupervised."
    settings = study.players.get(cohort.runs[0].run.player_id).settings
    names = ("mode", "temperature", *report_of(cohort.benchmark).model_settings)
    chosen = ", ".join(f"{name} {settings[name]}" for name in names if settings.get(name) is not None)
    return f"The model {cohort.name}{f' ({chosen})' if chosen else ''} gave {runs}."


def _grading(study: Study, rulings: Rulings, section: Section) -> Iterator[str]:
    if not (section.rate and report_of(section.benchmark).has_grades):
        return
    runs = _runs(section)
    # A run that stopped early fails without a grader's verdict.
    if here := [one.provenance for one in runs if one.result.verdict and not one.provenance.graded_elsewhere]:
        graders = listed(sorted({made.grader for made in here if made.grader}))
        yield f"{counted(len(here), 'run')} got a first grade here{f', from {graders}' if graders else ''}."
    if judges := sorted({made.judge for made in here if made.judge}):
        yield f"Answers that have no single right wording were judged by the model {listed(judges)}."
    if imported := sum(bool(run.provenance.graded_elsewhere) for run in runs):
        yield f"{counted(imported, 'imported run')} came with a grade from elsewhere."
    ruled = [run for run in runs if run.run.id in rulings.grades]
    graded = [run for run in ruled if run.result.verdict in ("pass", "fail")]
    upheld = sum(run.passed == (run.result.verdict == "pass") for run in graded)
    ways = [
        ("decided", len(ruled) - len(graded), "that the grader had left open"),
        ("overruled", len(graded) - upheld, "of the grader's verdicts"),
        ("upheld", upheld, "of its verdicts"),
    ]
    if done := [f"{way} {count:,} {what}" for way, count, what in ways if count]:
        yield f"Review, which hides who answered, {listed(done)}."
    else:
        yield "No counted run has a ruling from review."
    ids = {run.run.id for run in runs} | {run.id for cohort in section.cohorts for run, _ in cohort.set_aside}
    given = {run: each for run, each in opinions(study).items() if run in ids and len(each) > 1}
    if found := agreement((run, one.key, one.grade == "pass") for run, each in given.items() for one in each):
        disputed = {run for run, each in given.items() if len({one.grade for one in each}) > 1}
        share = percent(1 - len(disputed) / found.tasks)
        alpha = "" if found.alpha is None else f"; Krippendorff's alpha {found.alpha:.2f}"
        yield (
            f"Two reviewers each graded {counted(found.tasks, 'answer')} without seeing the other's opinion, "
            f"and agreed on {found.tasks - len(disputed):,} ({share}{alpha})."
        )
        if disputed:
            settled = len(disputed & set(rulings.grades))
            yield f"Of {counted(len(disputed), 'disagreement')}, {settled:,} had been settled."


def _analysis(section: Section) -> Iterator[str]:
    humans, item = section.humans, section.benchmark.item_name
    yield f"The primary outcome is {section.declared.title}."
    yield from (f"In {each.title}, lower is better." for each in section.measures if each.lower_is_better)
    if section.rate:
        yield (
            "Rates have 95% Wilson intervals, lengthened where an outcome is rare (Brown, Cai and DasGupta)."
        )
    yield from filter(None, [report_of(section.benchmark).speaks_for(section)])
    if humans and len(humans.runs) == humans.people:
        yield "Each person has one counted run, so the unit of analysis is the person."
    elif humans and section.rate:
        yield "People's rate pools their runs, so a person with more runs weighs more."
    if section.rate and any(cohort.passes.clusterings for cohort in section.cohorts):
        yield (
            f"Runs by one person, or of related {item}s, are not independent, so their interval uses an "
            "effective sample size (Korn and Graubard)."
        )
    if any(cohort.has_trials for cohort in section.cohorts):
        yield (
            f"Where a machine played one {item} several times, its result there is the mean of those trials, "
            f"and the {item} still counts once in its {'rate' if section.rate else 'mean'} "
            "and in every interval and test."
        )
    if any(each.kind == "score" for each in section.measures):
        yield from _unseen_results(section)
    yield from _amounts(section)
    if stopped := sum(run.run.status in ("gave_up", "timed_out") for run in _runs(section)):
        way = "failure" if section.rate else "stopping early"
        yield f"Giving up or reaching a limit counts as {way}, which holds for {counted(stopped, 'run')}."
    if humans and humans.unfinished:
        yield (
            f"People who began have no result for {counted(humans.unfinished, f'assigned {item}')} "
            f"({why_missing(humans)}). The {'rate' if section.rate else 'mean'} leaves out each such {item}, "
            f"and the worst case counts it once {'as a failure' if section.rate else 'at the worst value'}."
        )
    if section.leading_pair:
        yield from _testing(section, section.leading_pair)


def _amounts(section: Section) -> Iterator[str]:
    for each in (each for each in section.measures if each.kind == "amount"):
        written, top = notation(each), section.ceilings.get(each.name)
        widened = "" if top is None else f", widened for unseen runs at 0 and at {written(top)}"
        early = "keeps what it had reached" if each.keeps_partial else f"counts as {written(each.worst or 0)}"
        yield (
            f"The figure for {each.title} is the mean of each person's mean, with a Student t "
            f"interval{widened}. In it, a run that stopped early {early}."
        )


def _unseen_results(section: Section) -> Iterator[str]:
    scores = [each for each in section.measures if each.kind == "score"]
    known = [f"{dollars(top)} in {each.title}" for each in scores if (top := section.ceilings.get(each.name))]
    high = f"{UNKNOWN_HEADROOM:g} times a player's best"
    if known:
        high = f"the benchmark's ceiling ({listed(known)})"
    yield (
        "Mean scores are means of each person's mean, with failed runs as 0. Their Student t interval is "
        f"widened by a score test for results that a small sample may lack: failures, and runs at {high}."
    )


def _testing(section: Section, leading: Pair) -> Iterator[str]:
    item = section.benchmark.item_name
    yield f"Gaps are paired: each of the people's runs is set against the machine's mean on that {item}."
    if section.declared.by_wins:
        yield (
            f"A side wins a {item} by doing better on {section.outcome.title}. Several runs on one {item} "
            "split it as their pairs came out. The share won has Clopper and Pearson's interval, ties aside."
        )
    elif section.outcome.is_rate and section.tests:
        yield "Their intervals come from those of the two sides (Newcombe)."
    if tests := section.tests:
        yield (
            f"The verdicts are two-sided at 5%, by {listed(tests)}. A p-value is under 0.05 just when its "
            "interval rules out that the sides are equal."
        )
    if corrected := sum(pair.holm_p is not None for pair in section.pairs):
        yield (
            f"Holm's correction covers the tests against {corrected} models and outside programs, and a "
            "verdict says so if it does not survive that."
        )
    timing = {True: "before people played", False: "after people had begun to play"}
    most = "more than half of them"
    reason = {
        "named": f"the protocol named it {timing[section.plan.named_beforehand]}",
        "strongest": f"it did best on the people's {item}s, among those that played {most}",
        "most_items": f"it played the most of the people's {item}s, though no model played {most}",
        "script": f"no model or outside program played the people's {item}s",
    }[section.rule]
    yield f"The headline compares people with {leading.machine.label}, because {reason}."
    if leading.margin:
        yield (
            "People and a machine are said to match if the whole 95% interval of their gap lies within "
            f"{gap_notation(section.outcome)(leading.margin)} of zero. That margin was set "
            f"{timing[section.plan.margin_beforehand]}."
        )


def describe_draw(study: Study) -> list[str]:
    """How items were chosen and dealt, under the protocol versions that people were invited on."""
    sentences = []
    assignments = [assignment_of(study, player) for player in participants(study) if not is_pilot(player)]
    drawn = {(part.benchmark, one.protocol) for one in assignments if one for part in one.parts}
    for benchmark, version in sorted(drawn):
        if record := study.records.latest(PROTOCOL, version):
            sentences.append(find_benchmark(benchmark).describe_draw(record.data.get(benchmark, {})))
    if not sentences:
        return []
    dealing = (
        "Items were assigned at enrolment by a seeded procedure that deals the least covered items first "
        "and counterbalances their order, and were never redrawn."
    )
    return [*filter(None, dict.fromkeys(sentences)), dealing]
