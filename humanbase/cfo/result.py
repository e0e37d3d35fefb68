"""The result of a CFO run that has ended."""

from pydantic import Field

from humanbase.run_data import Grade, Result


class CfoResult(Result):
    survived: bool = Field(description="solvent to the end.")
    months_survived: int = Field(description="months that ended solvent.")
    score: float = Field(description="in dollars; 0 after bankruptcy, giving up or running out of time.")
    net_score: float = Field(description="score minus equity raised and debt outstanding, in dollars.")
    ownership: float = Field(description="the share that the opening shareholders still hold, 0 to 1.")
    tool_calls: int = Field(description="tool calls paid for.")
    raised: float = Field(description="equity and debt paid out before fees, in dollars.")
    equity_raised: float
    debt_raised: float
    rounds: int = Field(description="funding requests that paid.")
    horizon: int
    months_played: int = Field(description="months in which an action was taken.")
    closings: int = Field(description="months spent closing the books.")
    funding_requests: int = Field(description="months spent asking for money.")
    passes: int = Field(description="months passed.")
    surge_ends: list[int]
    forced_pass_months: list[int] | None = None

    @property
    def verdict(self) -> Grade:
        return "pass" if self.survived else "fail"
