"""The short game's scores as bars, with the visitor among them."""

from textual.content import Content

from humanbase.analysis.published import PUBLICATIONS, Publication
from humanbase.demo.game import Place
from humanbase.formats import duration, percent
from humanbase.reports.replay import ending
from humanbase.tui.formats import short_money
from sessions import Run

_BAR_WIDTH = 22


def scoreboard(places: list[Place], errand: Run | None) -> Content:
    best = max(place.run.result["score"] for place in places) or 1
    lines = [
        Content.styled(_verdict(places), "bold"),
        Content.styled(f"\n{'':<25}{'Score':>7} {'':<{_BAR_WIDTH}}{'Net score':>10}{'Owned':>7}", "$quiet"),
        *(_row(place, best) for place in places),
        Content.styled(
            "Money raised counts towards the score. Net score takes it out again, "
            "and Owned is what the first shareholders keep.",
            "$quiet",
        ),
    ]
    if errand:
        result = {"pass": "solved", "fail": "not solved"}.get(errand.result.get("grade", ""), ending(errand))
        lines.append(
            Content.styled(
                f"\nYour web task: {result}, after {duration(errand.times.on_task, clock=True)}.", "bold"
            )
        )
    lines.append(Content.styled("\nIn the papers, on other tasks and so not comparable with you", "bold"))
    return Content("\n").join([*lines, *map(_published, PUBLICATIONS)])


def _published(paper: Publication) -> Content:
    people, machines = paper.rows[:2]
    measure = "survival" if paper.benchmark == "cfo" else "success"
    return Content(
        f"{paper.title}, {measure}: {people.player} {percent(people.rate)}; "
        f"{machines.player} {percent(machines.rate)}"
    )


def _verdict(places: list[Place]) -> str:
    visitor = next((place.run for place in places if place.policy is None), None)
    if visitor is None:
        return "You left the game unplayed. This is how four scripts fared in it."
    scripts = [place.run.result["score"] for place in places if place.policy]
    beaten = sum(score < visitor.result["score"] for score in scripts)
    if visitor.result["survived"]:
        return f"You survived, and outscored {beaten} of the {len(scripts)} scripts that had the same luck."
    if visitor.status == "finished":
        return f"You went {ending(visitor)}. So did most models in the paper."
    return f"You {ending(visitor)}, which scores 0."


def _row(place: Place, best: float) -> Content:
    result = place.run.result
    name = f"{place.policy} (scripted)" if place.policy else "▶ You"
    if result["survived"]:
        bar = (
            "■" * round(_BAR_WIDTH * result["score"] / best) or "▏",
            "$primary" if place.policy else "$accent",
        )
        tail = f"{short_money(result['net_score']):>10}{result['ownership']:>7.0%}"
    else:
        bar, tail = (ending(place.run), "$error"), ""
    row = Content.assemble(
        f"{name:<25}{short_money(result['score']):>7} ", (bar[0].ljust(_BAR_WIDTH), bar[1]), tail
    )
    return row if place.policy else row.stylize_before("bold $accent")
