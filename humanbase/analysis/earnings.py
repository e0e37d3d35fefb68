"""What a person has earned besides the hourly pay for their time. Amounts are in cents."""

from humanbase.analysis.bonus import bonus_of
from humanbase.analysis.standing import Rulings
from humanbase.formats import cents
from humanbase.participants.journey import Journey
from sessions import Player, Study
from sessions.people.assignment import assignment_of
from sessions.people.hours import pay_for, seconds_waited
from sessions.people.payments import Earned
from sessions.people.person import Place
from sessions.people.rulings import Release
from sessions.people.terms import terms_of, waiting_rate
from sessions.protocol.enrolment_settings import PROLIFIC

# Nearly everyone waits a few seconds for a screen to open, which is not worth a payment of its own.
_LEAST_WAIT_SECONDS = 60


def earned_by(study: Study, player: Player, rulings: Rulings) -> tuple[Earned, int]:
    """With the number of their answers that may add to the bonus, once they are reviewed."""
    bonus, awaiting_review = bonus_of(study, player, rulings)
    place = Place.latest(study, player.id)
    if place is None or place.platform != PROLIFIC:
        return Earned(bonus, 0), awaiting_review
    terms, waited = terms_of(study, player.id), seconds_waited(study, player)
    finished = bool(assignment_of(study, player)) and Journey(study, player).is_complete
    # Letting someone back does not take back what Prolific paid them.
    was_screened_out = any(one.screened_out for one in Release.history(study, player.id))
    rate = waiting_rate(study, player.id) if waited >= _LEAST_WAIT_SECONDS else None
    earned = Earned(
        bonus,
        reward=cents(terms.reward or 0) if finished else 0,
        finished=finished,
        screen_out=cents(terms.screen_out_reward or 0) if was_screened_out else 0,
        wait=cents(pay_for(waited, rate or 0)),
    )
    return earned, awaiting_review
