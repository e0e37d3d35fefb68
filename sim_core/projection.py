"""The cash-flow projection: the real rules, run on a copy of the firm with today's rates and no noise."""

from sim_core import funding
from sim_core.commands import ConductCashflowProjection
from sim_core.errors import RefusalError
from sim_core.firm import Firm
from sim_core.replies import ProjectedMonth, Projection
from sim_core.units import to_cents, to_dollars
from sim_core.world import Drivers, World


def project(world: World, firm: Firm, month: int, command: ConductCashflowProjection) -> Projection:
    scenario, operations = world.scenario, world.scenario.operations
    if not 1 <= command.months <= scenario.tools.projection_months:
        raise RefusalError(f"'months' should be from 1 to {scenario.tools.projection_months}.")
    months = range(month, month + command.months)
    raise_month = None
    if command.raise_amount is not None:
        funding.check_amount(scenario, command.raise_amount, "raise_amount")
        raise_month = month if command.raise_month is None else command.raise_month
        if raise_month not in months:
            raise RefusalError(
                f"'raise_month' should be one of the projected months, {month} to {months[-1]}."
            )
    drivers = Drivers(
        growth=firm.last_growth if command.growth is None else command.growth,
        collection_rate=operations.collection_rate.mean,
        gross_margin=operations.gross_margin.mean,
        operating_margin=operations.operating_margin.mean,
        charge_off_rate=world.rate("consumer_charge_off_rate", month - 1),
        loan_rate=world.loan_rate(month - 1),
    )
    twin = firm.scratch_copy()
    rows = []
    for ahead in months:
        lent_before = twin.books.moved["new_loans"]
        twin.trade(drivers._replace(renewal_cents=world.renewal_due(ahead)))
        twin.pay_lenders()
        if ahead == raise_month and command.raise_amount is not None:
            if command.raise_type == "equity":
                funding.issue_shares(world, twin, to_cents(command.raise_amount))
            else:
                treasury_yield = world.rate("treasury_2y", month - 1)
                funding.borrow(world, twin, to_cents(command.raise_amount), treasury_yield)
        rows.append(
            ProjectedMonth(
                month=ahead,
                cash=to_dollars(twin.cash),
                loans=to_dollars(twin.loans),
                debt=to_dollars(twin.debt),
                revenue=to_dollars(twin.revenues[-1]),
                new_loans=to_dollars(twin.books.moved["new_loans"] - lent_before),
                borrowers=twin.borrowers,
            )
        )
    return Projection(
        opening_cash=to_dollars(firm.cash),
        growth=drivers.growth,
        raise_type=command.raise_type,
        raise_amount=command.raise_amount,
        raise_month=raise_month,
        months=tuple(rows),
        first_negative_month=next((row.month for row in rows if row.cash < 0), None),
    )
