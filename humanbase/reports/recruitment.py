"""The methods' sentences on how people came, how far they got and how they were paid."""

from collections import Counter
from collections.abc import Iterator

from humanbase.analysis.participant_flow import Flow
from humanbase.formats import cents, listed, money, people
from humanbase.participants.promised_bonus import bonuses, rules_shown
from sessions import Study
from sessions.people.assignment import assignment_of
from sessions.people.consent import agreed_version
from sessions.people.person import Place, is_pilot, participants
from sessions.people.terms import terms_of
from sessions.protocol.enrolment_settings import PROLIFIC


def recruitment(flow: Flow) -> Iterator[str]:
    if not flow.enrolled:
        return
    ways = [_came(platform, count) for platform, count in flow.came_by.most_common()]
    yield f"{listed(ways)}."
    if any(flow.came_by):
        yield "People who come by a public link choose themselves."
    if flow.withdrawn:
        yield f"{people(flow.withdrawn)} withdrew, and their record was erased."
    if not (left := flow.enrolled - flow.withdrawn):
        return
    yield (
        f"Of {f'the other {left:,}' if flow.withdrawn else 'those'}, {flow.consented:,} consented, "
        f"{flow.started:,} began their runs and {flow.completed:,} completed the study."
    )
    losses = [
        flow.declined and f"{flow.declined:,} declined",
        flow.screened_out and f"{flow.screened_out:,} {_were(flow.screened_out)} screened out",
        flow.released and f"{flow.released:,} {_were(flow.released)} released",
        f"the coordinator excluded {flow.excluded or 'nobody'}",
    ]
    sentence = listed([each for each in losses if each])
    yield f"{sentence[0].upper()}{sentence[1:]}."


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def _came(platform: str | None, count: int) -> str:
    ways = {
        "": f"{_were(count)} invited",
        PROLIFIC: "came by an advert on Prolific",
        None: "came in a way that is not on record",
    }
    return f"{people(count)} {ways.get(platform, 'came by an open link')}"


def pay(study: Study) -> Iterator[str]:
    """What those who consented were promised."""
    agreed = [one for one in participants(study) if not is_pilot(one) and agreed_version(study, one)]
    places, currency = Place.all(study), study.protocol.currency
    rates: Counter[str] = Counter()
    promises: Counter[str] = Counter()
    for person in agreed:
        terms, ways = terms_of(study, person.id), []
        if terms.reward and person.id in places and places[person.id].platform == PROLIFIC:
            ways.append(f"{money(cents(terms.reward), currency)} for completing the study")
        if terms.hourly_pay:
            ways.append(f"{money(cents(terms.hourly_pay), currency)} an hour")
        rates[" or ".join(ways) + ", whichever was more" * (len(ways) > 1)] += 1
        if (rules := rules_shown(study, person)) and (assignment := assignment_of(study, person)):
            played = [part.benchmark for part in assignment.parts]
            promises.update(bonus.sentence(currency) for bonus in bonuses(study, rules, played))

    def whose(count: int) -> str:
        return "" if count == len(agreed) else f" for {people(count)}"

    yield from (f"The pay was {rate}{whose(count)}." for rate, count in rates.items() if rate)
    for promise, count in promises.items():
        yield f"A bonus was promised{whose(count).replace('for', 'to')}, in these words: {promise}"
