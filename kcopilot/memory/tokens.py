"""Counts tokens without a tokenizer, and corrects the count from the usage that the API reports."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from kcopilot.store.marks import TokenSamples

# Roughly where byte-pair encodings split, erring towards too many: the budget must hold uncalibrated.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,3}|[0-9]{1,2}| {2,4}|[^ ]")
_LONGEST_CACHED_LINE = 2000
_RECENT_SAMPLES = 16
# A ratio outside this range is no count of the text sent: a placeholder, or a cached part left out.
_PLAUSIBLE_RATIOS = (0.4, 4.0)


def _count_line(line: str) -> int:
    extra_bytes = 0 if line.isascii() else len(line.encode(errors="replace")) - len(line)
    return len(_PIECE.findall(line)) + extra_bytes // 2


# Packing renders the same prompt several times with small changes.
_count_cached_line = lru_cache(maxsize=8192)(_count_line)


def estimate_tokens(text: str) -> int:
    return text.count("\n") + sum(
        _count_cached_line(line) if len(line) <= _LONGEST_CACHED_LINE else _count_line(line)
        for line in text.split("\n")
    )


@dataclass(frozen=True)
class TokenCounter:
    ratio: float = 1.0
    calibrated: bool = False

    @classmethod
    def for_model(cls, samples: TokenSamples, model: str | None) -> "TokenCounter":
        """Uses the highest recent ratio, not the mean, because the budget is a ceiling."""
        ratios = samples.latest_ratios(model, _RECENT_SAMPLES) if model else []
        return cls(max(ratios), calibrated=True) if ratios else cls()

    def scale(self, estimated: int) -> int:
        return math.ceil(estimated * self.ratio)

    def __call__(self, text: str) -> int:
        return self.scale(estimate_tokens(text))


def record_usage(samples: TokenSamples, model: str, text: str, input_tokens: int) -> None:
    estimated = estimate_tokens(text)
    low, high = _PLAUSIBLE_RATIOS
    if estimated and low <= input_tokens / estimated <= high:
        samples.add(model, estimated, input_tokens)
