"""The short game's scores as bars, with the visitor among them."""

from textual.content import Content

from humanbase.benchmark import find_benchmark
from humanbase.demo.game import Place
from humanbase.formats import dollars, duration, percent
from humanbase.reports.benchmark_report import Publication, report_of
from humanbase.reports.replay import replay_of
from humanbase.web.result import WebResult
from sessions import Run

_BAR_WIDTH = 22


def scoreboard(places: list[Place], attempt: Run | None) -> Content:
    best = max(place.result.score for place in places) or 1
    lines = [
        Content.styled(_verdict(places), "bold"),
        Content.styled(f"\n{'':<25}{'Score':>7} {'':<{_BAR_WIDTH}}{'Net score':>10}{'Owned':>7}", "$quiet"),
        *(_row(place, best) for place in places),
        Content.styled(
            "Money raised counts towards the score. Net score subtracts it, "
            "and Owned is what the first shareholders keep.",
            "$quiet",
        ),
    ]
    if attempt:
        result = {"pass": "solved", "fail": "not solved"}.get(
            WebResult.of(attempt).grade or "", _ending(attempt)
        )
        lines.append(
            Content.styled(
                f"\nYour web task: {result}, after {duration(attempt.times.on_task, clock=True)}.", "bold"
            )
        )
    lines.append(Content.styled("\nIn the papers, on other tasks and so not comparable with you", "bold"))
    for each in map(find_benchmark, ("cfo", "web")):
        lines += [_published(paper, each.outcomes[0].title) for paper in report_of(each).publications]
    return Content("\n").join(lines)


def _ending(run: Run) -> str:
    return replay_of(run).ending(run)


def _published(paper: Publication, measure: str) -> Content:
    people, machines = paper.rows[:2]
    return Content(
        f"{paper.title}, {measure}: {people.player} {percent(people.rate)}; "
        f"{machines.player} {percent(machines.rate)}"
    )


def _verdict(places: list[Place]) -> str:
    visitor = next((place for place in places if place.policy is None), None)
    if visitor is None:
        return "You did not play the game. This is how the scripts did in it."
    scripts = [place.result.score for place in places if place.policy]
    beaten = sum(score < visitor.result.score for score in scripts)
    if visitor.result.survived:
        return f"You survived, and outscored {beaten} of the {len(scripts)} scripts that had the same luck."
    if visitor.run.status == "finished":
        return f"You went {_ending(visitor.run)}. So did most models in the paper."
    return f"You {_ending(visitor.run)}, which scores 0."


def _row(place: Place, best: float) -> Content:
    result = place.result
    name = f"{place.policy} (scripted)" if place.policy else "▶ You"
    if result.survived:
        bar = (
            "■" * round(_BAR_WIDTH * result.score / best) or "▏",
            "$primary" if place.policy else "$accent",
        )
        tail = f"{dollars(result.net_score, brief=True):>10}{result.ownership:>7.0%}"
    else:
        bar, tail = (_ending(place.run), "$error"), ""
    row = Content.assemble(
        f"{name:<25}{dollars(result.score, brief=True):>7} ", (bar[0].ljust(_BAR_WIDTH), bar[1]), tail
    )
    return row if place.policy else row.stylize_before("bold $accent")
