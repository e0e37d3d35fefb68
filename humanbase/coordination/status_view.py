"""A study's status as tables, for the terminal and the live screen alike."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime

from rich import box
from rich.columns import Columns
from rich.console import Group, RenderableType, group
from rich.table import Table
from rich.text import Text

from humanbase.benchmark.interface import find_benchmark
from humanbase.benchmark.resources import Usage
from humanbase.benchmark.run_data import status_words
from humanbase.coordination.flags import Flags, dismissals
from humanbase.coordination.status import PoolStatus, Status, held_up_by, shown_completion_code
from humanbase.formats import counted, duration, listed, printable
from humanbase.reports.blind import benchmarks_under_review, is_veiled
from sessions import Player, Run, Study
from sessions.people.assignment import parts_of
from sessions.people.rulings import Exclusion, Release

_LONGEST_ID = 30
_LONGEST_LIST = 60


@group()
def status_view(status: Status) -> Iterator[RenderableType]:
    yield from (Text(notice, style="bold") for notice in status.missing)
    if status.people:
        by_link = any(person.round_trip_ms is not None for person in status.people)
        table = plain_table("Participant", "Stage", "Last seen", "Time", *["Round trip"] * by_link, "Flags")
        for person in status.people:
            name = person.player + (" pilot" if person.pilot else "")
            cells = [name, person.stage, ago(person.last_seen), duration(person.seconds)]
            if by_link:
                cells.append("–" if person.round_trip_ms is None else f"{person.round_trip_ms:,.0f} ms")
            table.add_row(*map(Text, cells), Text("\n".join(person.flags), style="bold"))
        yield table
    elif status.places is None:
        yield Text("Nobody is invited yet: run `humanbase study invite -n 3`.")
    if now := status.places:
        yield Text(
            f"Open enrolment: {now.taken:,} of {counted(now.total, 'place')} taken, {now.free:,} free."
        )
    if status.queue:
        yield Text(status.queue_notice, style="bold")
        yield Text(f"In order: {listed(status.queue, most=10)}")
    yield from map(usage_view, status.resources)
    yield from map(cover_view, status.cover)
    chores = [
        (status.faults_to_rule_on, "reported fault", "to confirm or reject: `humanbase study faults`"),
        (status.answers_to_review, "answer", "awaiting review: `humanbase study review`"),
    ]
    if lines := [f"{counted(count, what)} {how}" for count, what, how in chores if count]:
        yield Text("\nWaiting for you", style="bold")
        yield from map(Text, lines)
    if held_up := [person for person in status.people if person.held_up_by]:
        yield Text("\nHeld up by a fault on our side", style="bold")
        yield from (Text(printable(f"{person.player}: {person.held_up_by}")) for person in held_up)
    if status.changes:
        yield Text("\nChanged since people were invited or played", style="bold")
        yield from map(Text, status.changes)


def usage_view(usage: Usage) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for line in usage.lines:
        table.add_row(*(Text(printable(cell)) for cell in line))
    return Group(Text(f"\n{usage.title}", style="bold"), table)


def cover_view(pool: PoolStatus) -> RenderableType:
    benchmark = find_benchmark(pool.benchmark)
    items = f"{benchmark.short_title[0].upper()}{benchmark.short_title[1:]} {benchmark.item_name}s"
    heading = f"\n{items} ({pool.source}): people who have finished + people still to come"
    return Group(Text(heading, style="bold"), _items(pool), Text(cover_sentence(pool)))


def _items(pool: PoolStatus) -> RenderableType:
    if len(pool.items) > _LONGEST_LIST:
        done = sum(item.done >= pool.people_per_item for item in pool.items)
        return Text(f"{done} of {len(pool.items)} are fully done; `study status --json` has each one.")
    width = max(len(item.item) for item in pool.items)
    if width > _LONGEST_ID:
        return Text("\n".join(f"{item.done}+{item.waiting}  {printable(item.item)}" for item in pool.items))
    return Columns(
        [Text(f"{item.item:>{width}}: {item.done}+{item.waiting}") for item in pool.items], padding=(0, 3)
    )


def cover_sentence(pool: PoolStatus) -> str:
    goal = f"{pool.people_per_item} per {find_benchmark(pool.benchmark).item_name}"
    if pool.people_needed:
        return f"To reach {goal}, you need {pool.people_needed} more for {pool.benchmark}."
    return f"Enough people are invited to reach {goal}."


def person_lines(study: Study, player: Player, under_review: Collection[str]) -> list[str]:
    """One participant's completion code and assignment, and what was decided about them."""
    code = shown_completion_code(study, player)
    lines = [f"{player.name}, whose completion code is {code}" if code else player.name]
    for part in parts_of(study, player):
        name = find_benchmark(part.benchmark).item_name
        items = f"{name} {', '.join(part.items)}"
        if part.benchmark in under_review:
            items = f"{counted(len(part.items), name)}. Nobody's are named until all answers are reviewed."
        lines.append(f"Assigned from {part.source}: {items}")
    if (exclusion := Exclusion.latest(study, player.id)) and exclusion.excluded:
        lines.append(f"Excluded: {exclusion.reason}")
    if (release := Release.latest(study, player.id)) and release.released:
        lines.append(f"Released: {release.reason}")
    if cause := held_up_by(study, player):
        lines.append(f"Their latest run ended with a fault on our side: {cause}")
    lines += [f"Earlier exposure: {how}" for how in Flags(study).exposures(player)]
    lines += [f"Dismissed the flag {one.flag}: {one.reason}" for one in dismissals(study, player.id)]
    return list(map(printable, lines))


def id_and_item(run: Run, under_review: Collection[str]) -> tuple[str, str]:
    """As its player's page shows them."""
    name = find_benchmark(run.benchmark).item_name
    return ("–", f"{name} –") if is_veiled(run, under_review) else (run.id, f"{name} {run.item}")


def person_view(study: Study, player: Player) -> RenderableType:
    """With their runs, and the ids that other commands take."""
    flags, under_review = Flags(study), benchmarks_under_review(study)
    table = plain_table("Run", "Item", "Purpose", "Status", "Time", "Flags")
    for run in study.runs.find(player_id=player.id):
        cells = (*id_and_item(run, under_review), run.purpose, status_words(run), duration(run.times.active))
        table.add_row(*map(Text, cells), Text("\n".join(flags.of_run(run))))
    lines = map(Text, person_lines(study, player, under_review))
    return Group(*lines, Text(), table if table.rows else Text("No runs yet."))


def plain_table(*headings: str) -> Table:
    """Ids and codes are typed back in, so no cell is ever cut short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, overflow="fold", no_wrap=index == 0)
    return table


def ago(moment: str | None) -> str:
    if moment is None:
        return "–"
    minutes = int((datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds() // 60)
    if minutes >= 48 * 60:
        return f"{minutes // (24 * 60)} days ago"
    if minutes >= 60:
        return f"{minutes // 60} h ago"
    return f"{minutes} min ago" if minutes > 0 else "just now"
