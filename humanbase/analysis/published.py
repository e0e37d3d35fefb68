"""Figures from the benchmarks' own papers. They stand apart, and are never pooled or paired with ours."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PublishedRow:
    player: str
    rate: float
    score: float | None = None
    remark: str = ""


@dataclass(frozen=True)
class Publication:
    benchmark: str
    title: str
    source: str
    rows: tuple[PublishedRow, ...]


NOT_COMPARABLE: dict[str, str] = {
    "cfo": (
        "These come from the original simulator and from other people, and the paper's protocol (here "
        "`--scenario blind --memory notes`) is not our default. On the original, a script that only asks "
        "for $20M of equity every month always survives and scores about $156M."
    ),
    "web": (
        "These come from other people and another sample of tasks, and belong to the original `webarena` "
        "edition alone. They say nothing of the verified edition, the practice site or a study's own tasks."
    ),
}

PUBLICATIONS = (
    Publication(
        "cfo",
        "EnterpriseArena, first version",
        "Han et al., arXiv 2603.23638v1, as summarised on beancount.io",
        (
            PublishedRow("Human experts", 1.0, 152.2e6, "± $29.6M; closed the books in 94.3% of months"),
            PublishedRow("Mean of 11 models", 0.26, 28.2e6, "the abstract says that 16% of runs survive"),
            PublishedRow("Qwen3.5-9B", 0.8, 78.8e6, "the best model"),
        ),
    ),
    Publication(
        "cfo",
        "EnterpriseArena, second version",
        "Han et al., arXiv 2603.23638v2; 15.4% is from its abstract, and the rest is second-hand",
        (
            PublishedRow("Five experts", 0.6, 476.7e6, "SD $899.1M; raised $1,238.7M on average"),
            PublishedRow("All model runs", 0.154),
            PublishedRow("Codex CLI with GPT-5.5", 0.6, 34.7e6, "the best agent"),
        ),
    ),
    Publication(
        "web",
        "WebArena, original edition",
        "Zhou et al., arXiv 2307.13854",
        (
            PublishedRow("Five graduate students", 0.7824, remark="170 tasks, one a template; mean 110 s"),
            PublishedRow("GPT-4", 0.1441, remark="called 54.9% of achievable tasks impossible"),
            PublishedRow("GPT-3.5", 0.0875),
            PublishedRow("text-bison-001", 0.0505),
        ),
    ),
)
