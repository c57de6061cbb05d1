"""What model calls use and cost."""

import re

from pydantic import ConfigDict, Field

from kcopilot.core.record import Record

_MILLION = 1_000_000
_CACHE_WRITE_FACTOR = 1.25


class Usage(Record):
    """Tokens of one call, as the API counts them: `input` leaves out what the cache wrote or served."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    complete: bool = True
    """False when the stream ended before the final count, so that `output` is an estimate."""

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read


class Price(Record):
    """US dollars per million tokens."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    """When unknown, cache reads are charged as input."""

    def cost(self, usage: Usage) -> float:
        cache_read = self.input if self.cache_read is None else self.cache_read
        written = usage.input + usage.cache_write * _CACHE_WRITE_FACTOR
        return (written * self.input + usage.cache_read * cache_read + usage.output * self.output) / _MILLION

    def affordable_output(self, dollars: float, prompt_tokens: int, wanted: int) -> int:
        """How many of the `wanted` reply tokens `dollars` pay for once the prompt is paid, at worst."""
        left = dollars - self.cost(Usage(cache_write=prompt_tokens))
        if left < 0:
            return 0
        return wanted if self.output == 0 else int(min(wanted, left * _MILLION / self.output))


# List prices of December 2026. The `prices` setting adds to them and overrides them.
LIST_PRICES = {
    "claude-fable-5-2": Price(input=8, output=40),
    "claude-fable-5-1": Price(input=10, output=50, cache_read=0.25),
    "claude-opus-5-5": Price(input=4, output=20, cache_read=0.20),
    **{
        f"claude-opus-{version}": Price(input=5, output=25, cache_read=0.50)
        for version in ("5", "4-8", "4-7", "4-6", "4-5")
    },
    "claude-sonnet-5-5": Price(input=2, output=10),
    "claude-sonnet-5": Price(input=2, output=10, cache_read=0.20),
    "claude-sonnet-4-6": Price(input=3, output=15, cache_read=0.30),
    "claude-haiku-5-5": Price(input=0.10, output=0.50),
    "claude-haiku-4-5": Price(input=1, output=5, cache_read=0.10),
}


def price_of(model: str, own_prices: dict[str, Price]) -> Price | None:
    """None when unknown. A dated snapshot such as `claude-haiku-4-5-20251001` costs what its family does."""
    prices = LIST_PRICES | own_prices
    return prices.get(model) or prices.get(re.sub(r"-\d{8}$", "", model))
