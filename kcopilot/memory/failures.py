"""Reads an error as compilers print it, and matches it against the fragments that notes quote.

An error is mostly not about the error: it quotes the kernel's source, paths and frames. So the message
counts in full, the line under the caret for less, and the rest of the excerpt hardly at all.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kcopilot.memory.catalogue import plain
from kcopilot.memory.terms import terms

MESSAGE, POINTED_AT, EXCERPT = 1.0, 0.5, 0.1

_END_CHARACTERS = 3000
_CARET = re.compile(r"[\s|]*[~^]+\s*")
_SOURCE = re.compile(r"\s|(def|class) \w+\(|@|\)|\s*\d+ \|")
_BOILERPLATE = re.compile(
    r'\s*File ".*|Traceback \(most.*|The above exception.*|During handling.*|\d+ errors? detected.*'
)
_LOCATION = re.compile(r"(?<!\S)\S*/\S+/\S+|\b[\w-]+\.(?:py|cu|cuh|cpp|ptx)\b[(:\d)]*|\bat \d+:\d+:?")
_GENERIC = terms("error errors line triton compiler compilation CompilationError exception raised failed")
_SPECIFIC_LENGTH = 40
_SHORTEST_FRAGMENT = 4
_LEAST_SHARE = 0.5


def _flatten(text: str) -> str:
    """Quotes, punctuation, case and numbers differ between kernels and versions."""
    return re.sub(r"\d+", "0", " ".join(re.findall(r"\w+", text.lower())))


@dataclass(frozen=True)
class Failure:
    messages: list[str]
    """The lines that are neither source nor frames."""
    emphasis: dict[str, float]
    """By term."""
    flat_messages: str
    flat_whole: str

    @classmethod
    def read(cls, error: str) -> "Failure":
        if len(error) > 2 * _END_CHARACTERS:
            error = f"{error[:_END_CHARACTERS]}\n{error[-_END_CHARACTERS:]}"
        lines = [line for line in plain(error).strip().split("\n") if line.strip()]
        parts: dict[float, list[str]] = {EXCERPT: [], POINTED_AT: [], MESSAGE: []}
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            if not _BOILERPLATE.fullmatch(line) and not _CARET.fullmatch(line):
                weight = (
                    POINTED_AT if _CARET.fullmatch(following) else EXCERPT if _SOURCE.match(line) else MESSAGE
                )
                parts[weight].append(line if weight == EXCERPT else _LOCATION.sub(" ", line).strip())
        emphasis = {
            term: weight for weight, part in parts.items() for term in terms("\n".join(part)) - _GENERIC
        }
        return cls(parts[MESSAGE], emphasis, _flatten("\n".join(parts[MESSAGE])), _flatten("\n".join(lines)))

    def quotes(self, fragment: str) -> bool:
        flat = _flatten(fragment)
        return len(flat) >= _SHORTEST_FRAGMENT and flat in self.flat_whole

    def match(self, fragment: str, rarity: Mapping[str, float]) -> float:
        """From 0 to 1. A long fragment found word for word is near certain; a reworded one counts less."""
        flat = _flatten(fragment)
        specificity = 0.6 + 0.4 * min(len(flat) / _SPECIFIC_LENGTH, 1)
        if self.quotes(fragment):
            return specificity * (1.0 if flat in self.flat_messages else 0.8)
        weights = {term: rarity.get(term, 0.5) for term in terms(fragment) - _GENERIC}
        found = sum(weight for term, weight in weights.items() if self.emphasis.get(term, 0) >= POINTED_AT)
        share = found / (sum(weights.values()) or 1)
        return 0.6 * specificity * share**2 if share >= _LEAST_SHARE else 0.0
