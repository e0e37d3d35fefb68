# mypy: ignore-errors
"""Work out this study's headline figures from the tables beside this file. It needs only pandas."""

import json
from math import atan, comb, cos, erfc, exp, hypot, lgamma, log, pi, sqrt
from pathlib import Path
from statistics import NormalDist

import pandas

Z = NormalDist().inv_cdf(0.975)


def read(name):
    lines = (Path(__file__).parent / "data" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return pandas.DataFrame(map(json.loads, lines))


def t_tail(t, df):
    """The two-sided tail of Student's t, by Simpson's rule over the angle atan(t / sqrt(df))."""
    start, steps = atan(abs(t) / sqrt(df)), 1000
    width = (pi / 2 - start) / steps
    area = sum(
        (1 if n in (0, steps) else 2 + 2 * (n % 2)) * cos(start + n * width) ** (df - 1)
        for n in range(steps + 1)
    )
    return 2 * area * width / 3 * exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(pi)


def crossing(holds, low, high):
    """The point between low and high from which on something holds."""
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def t_critical(df):
    return crossing(lambda t: t_tail(t, df) <= 0.05, 0, 13)


def series(first, ratio):
    """The sum of terms of which each is the one before times ratio(0), ratio(1) and so on."""
    total, term, step = 0, first, 0
    while term > 1e-16 * total:
        total, term, step = total + term, term * ratio(step), step + 1
    return total


def beta_below(x, a, b):
    """The share of the beta distribution that lies below x."""
    if x > (a + 1) / (a + b + 2):
        return 1 - beta_below(1 - x, b, a)
    first = exp(a * log(x) + b * log(1 - x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b))
    return series(first, lambda step: x * (a + b + step) / (a + 1 + step))


def gamma_below(x, a):
    return series(exp(a * log(x) - x - lgamma(a + 1)), lambda step: x / (a + 1 + step))


def wilson(rate, size, z):
    k = z**2 / size
    return [(rate + k / 2 + side * sqrt(k * rate * (1 - rate) + k**2 / 4)) / (1 + k) for side in (-1, 1)]


class Runs:
    """People's runs, which cluster by person and by related items. In a mean, people weigh the same."""

    def __init__(self, runs, is_rate, clustered):
        self.runs, self.n = runs, len(runs)
        share = (
            pandas.Series(1.0, runs.index) if is_rate else 1 / runs.groupby("player").player.transform("size")
        )
        self.weights = share / share.sum()
        ways = ["player"] + ["cluster"] * bool(clustered and runs.cluster.nunique() > 1)
        self.ways = [way for way in ways if runs[way].nunique() < self.n]
        self.df = min([runs[way].nunique() for way in self.ways] or [self.n]) - 1
        self.least = min([1 / (self.sums(self.weights, way) ** 2).sum() for way in self.ways] or [self.n])
        self.t = t_critical(self.df) if self.df else 0

    def sums(self, values, *ways):
        return values.groupby([self.runs[way] for way in ways]).sum()

    def mean(self, values):
        return values.iloc[0] if values.nunique() == 1 else (self.weights * values).sum()

    def variance(self, values):
        """Of the mean: cluster-robust, two-way where that is larger."""

        def robust(*ways):
            sums = self.sums(self.weights * (values - self.mean(values)), *ways)
            return len(sums) / (len(sums) - 1) * (sums**2).sum()

        found = [robust(way) for way in self.ways or ["player"]]
        largest = max(*found, sum(found) - robust(*self.ways)) if len(found) == 2 else found[0]
        return largest if largest > 1e-20 * (values**2).mean() else 0

    def size(self, values):
        """Korn and Graubard's effective size."""
        rate, variance, size = self.mean(values), self.variance(values), self.least
        if self.ways and values.nunique() > 1:
            size = min(self.n, rate * (1 - rate) / variance if variance else self.n) * (Z / self.t) ** 2
            size = max(self.least, min(size, 1 / (0.9 / self.n + 0.1 / self.least)))
        return size

    def rate_interval(self, values):
        return self.rate_ends(self.mean(values), self.size(values), Z)

    def rate_ends(self, rate, size, z):
        """Wilson's, with a Poisson bound where an outcome came three times or fewer."""

        def floor(share):
            times = round(share * size, 9)
            if size > self.least or not 0 < times <= 3:
                return share
            return crossing(lambda x: gamma_below(x, times) >= erfc(z / sqrt(2)), 0, 3) / size

        low, high = wilson(rate, size, z)
        return [min(low, floor(rate)), max(high, 1 - floor(1 - rate))]

    def unseen_p(self, variance, shift, distance):
        """Of a mean that is off by `shift`, because runs at that distance stayed unseen. At least t's."""
        student = t_tail(shift / sqrt(variance), self.df) if variance else 0
        if not 0 < shift < distance:
            return student if shift else 1
        mixed = (1 - shift / distance) * (variance + shift * distance / self.least)
        return max(student, erfc(shift / sqrt(2 * mixed)))

    def unseen_margin(self, variance, distance):
        widest = distance + 13 * sqrt(variance)
        return crossing(lambda shift: self.unseen_p(variance, shift, distance) < 0.05, 0, widest)

    def p(self, gaps, is_rate):
        gap, variance = self.mean(gaps), self.variance(gaps)
        single = is_rate and not self.ways and gaps.isin([-1, 0, 1]).all()
        if is_rate and not single and abs(gap) == 1:
            return 2 / comb(2 * self.df + 2, self.df + 1)  # Fisher's exact test on clusters
        if variance and not single:
            return t_tail(gap / sqrt(variance), self.df)
        votes = self.sums(gaps, min(self.ways or ["player"], key=lambda way: self.runs[way].nunique()))
        few, many = sorted(
            [int((votes > 0).sum()), int((votes < 0).sum())]
        )  # McNemar's or the sign test, mid-p
        return (
            (2 * sum(comb(few + many, k) for k in range(few)) + comb(few + many, few)) / 2 ** (few + many)
            if few < many
            else 1
        )


def rate_gap(runs, ours, theirs):
    """Newcombe's interval and the test. Where only one of them rules out 0, it gives way."""
    gap, one, other = runs.mean(ours - theirs), runs.mean(ours), runs.mean(theirs)
    own, their, between = map(runs.variance, (ours, theirs, ours - theirs))
    r = max(-1, min(1, (own + their - between) / 2 / sqrt(own * their))) if own and their else 0
    r = max(0, r - 1 / (2 * runs.n * sqrt(one * (1 - one) * other * (1 - other)))) if r > 0 else r
    sizes, fixed = (runs.size(ours), runs.size(theirs)), runs.runs.cluster.nunique() == 1

    def newcombe(z):
        a = runs.rate_ends(one, sizes[0], z)
        b = (other, other) if fixed else runs.rate_ends(other, sizes[1], z)
        ends = (one - a[0], b[1] - other), (a[1] - one, other - b[0])
        down, up = (sqrt(max(0, x * x + y * y - 2 * r * x * y)) for x, y in ends)
        return [gap - down, gap + up]

    (low, high), p = newcombe(Z), runs.p(ours - theirs, True)
    if p >= 0.05:
        return [min(low, 0), max(high, 0)], p
    if low <= 0 <= high:
        p = erfc(crossing(lambda z: newcombe(z)[0] <= 0 <= newcombe(z)[1], 0, Z) / sqrt(2))
    return [low, high], p


def plain_gap(runs, gaps):
    """Student's interval and test."""
    gap, margin = runs.mean(gaps), runs.t * sqrt(runs.variance(gaps))
    return ([gap - margin, gap + margin], runs.p(gaps, False)) if margin else (None, None)


def score_gap(runs, ours, theirs, ceiling, scripted):
    """Student's, allowing for a failure on one side and a run at the ceiling on the other."""

    def surprises(values, other, scripted):
        best = (values if values.any() else other).max()
        top = max(0, best) * (1.5 if scripted else 3)
        if ceiling is not None:
            top = max(best, min(ceiling, top) if scripted else ceiling)
        survivors = runs.mean(values) / runs.mean((values != 0) * 1.0) if values.any() else 0
        return survivors - min(0, values.min()), top - runs.mean(values)

    if not (ours.any() or theirs.any()):
        return None, None
    gaps, (our_fall, our_rise) = ours - theirs, surprises(ours, theirs, False)
    their_fall, their_rise = surprises(theirs, ours, scripted) if runs.runs.cluster.nunique() > 1 else (0, 0)
    gap, variance = runs.mean(gaps), runs.variance(gaps)
    below = max(hypot(our_fall, their_rise), gap - gaps.min())
    above = max(hypot(our_rise, their_fall), gaps.max() - gap)
    p = runs.unseen_p(variance, abs(gap), below if gap > 0 else above)
    return [gap - runs.unseen_margin(variance, below), gap + runs.unseen_margin(variance, above)], p


def own_interval(runs, values, kind, ceiling):
    """For people alone. A score, or an amount with a ceiling, allows for unseen runs at both ends."""
    if kind == "rate":
        return runs.rate_interval(values)
    if kind == "amount" and ceiling is None:
        return plain_gap(runs, values)[0]
    if not values.any():
        return None
    mean, variance, bottom = runs.mean(values), runs.variance(values), min(0, values.min())
    top = 3 * max(0, values.max()) if ceiling is None else max(ceiling, values.max())
    low, high = (
        mean - runs.unseen_margin(variance, mean - bottom),
        mean + runs.unseen_margin(variance, top - mean),
    )
    return [low if bottom else max(0, low), min(high, top) if kind == "amount" else high]


def wins(people, machine, column, lowest_wins):
    """Each item is split as its pairs of runs came out. Clopper and Pearson's interval, ties aside."""
    theirs = {item: part[column].astype(float).fillna(0) for item, part in machine.groupby("item")}
    results = list(zip(people["item"], people[column].astype(float).fillna(0), strict=True))
    weight = 1 / people.groupby("item")["item"].transform("size")
    won = weight * [(value > theirs[item]).mean() for item, value in results]
    lost = weight * [(value < theirs[item]).mean() for item, value in results]
    won, lost = (lost, won) if lowest_wins else (won, lost)
    found = {"people": round(won.sum(), 9), "machine": round(lost.sum(), 9), "interval": None, "p": None}
    decided, worth = people[won + lost > 0], 1
    if decided.empty or people.player.nunique() < 2:
        return found
    if any(decided.groupby(way)["item"].nunique().max() > 1 for way in ("player", "cluster")):
        runs, shares = Runs(decided, True, True), (won / (won + lost)).dropna()
        worth = min(1, (runs.size(shares) if runs.df else runs.least) / (won + lost).sum())
    a, b = worth * found["people"], worth * found["machine"]
    low = crossing(lambda x: beta_below(x, a, b + 1) >= 0.025, 0, 1) if a else 0
    high = crossing(lambda x: beta_below(x, a + 1, b) >= 0.975, 0, 1) if b else 1
    return found | {"interval": [low, high], "p": min(1, 2 * beta_below(0.5, max(a, b), min(a, b) + 1))}


def trials(machine, is_rate, has_passes):
    """On the items with k trials or more: the spread between whole trials, and pass^k."""
    sizes = machine.groupby("item")["item"].transform("size")
    if sizes.max() < 2:
        return None
    k = int(machine[sizes > 1].groupby("item").size().mode().min())
    machine = machine[sizes >= k]
    items, number = machine.groupby("item"), machine.sort_values("order").groupby("item").cumcount()
    unit = "item" if is_rate else "cluster"
    means = pandas.Series(
        [machine[number.sort_index() == n].groupby(unit).value.mean().mean() for n in range(k)]
    )
    always = items.passed.agg(lambda each: comb(int(each.sum()), k) / comb(len(each), k))
    pass_all = float(always.mean()) if has_passes else None
    return {"k": k, "items": len(items), "spread": means.std(), "pass_all": pass_all}


def figures(headline, table):
    table = table[table.counted & (table.pooled_under == headline.conditions)]
    table = table.assign(value=table[headline.outcome].astype(float).fillna(0))
    people, is_rate = table[table.player_kind == "human"], headline.kind == "rate"
    machine = table[(table.player_kind != "human") & (table.player == headline.machine)]
    people = people[people["item"].isin(machine["item"])] if len(machine) else people
    runs, ours = Runs(people, is_rate, headline.clustered), people.value
    found = {"study": headline.title, "people": people.player.nunique(), "items": people["item"].nunique()}
    found["people_mean"], several = float(runs.mean(ours)), found["people"] > 1
    ceiling = None if pandas.isna(headline.ceiling) else headline.ceiling
    if not len(machine):
        return found | {"interval": own_interval(runs, ours, headline.kind, ceiling) if several else None}
    theirs = people["item"].map(machine.groupby("item").value.mean())
    found |= {"machine": headline.machine, "machine_mean": runs.mean(theirs), "gap": runs.mean(ours - theirs)}
    if not several:
        interval, p = None, None
    elif is_rate:
        interval, p = rate_gap(runs, ours, theirs)
    elif headline.kind == "amount" and ceiling is None:
        interval, p = plain_gap(runs, ours - theirs)
    else:
        scripted = headline.kind == "score" and machine.player_kind.iloc[0] == "policy"
        interval, p = score_gap(runs, ours, theirs, ceiling, scripted)
    found |= {
        "interval": interval,
        "p": p,
        "wins": wins(people, machine, headline.wins_on, headline.lowest_wins),
    }
    found["trials"] = trials(machine[machine["item"].isin(people["item"])], is_rate, headline.has_passes)
    return found | {"verdict_on": "wins" if headline.by_wins else "gap"}


if __name__ == "__main__":
    for each in read("headlines").itertuples():
        print(json.dumps(figures(each, read("runs"))))
