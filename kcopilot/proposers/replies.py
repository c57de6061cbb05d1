"""Reads a candidate and its plan out of a reply, which may be Markdown or a bare Python file."""

import re
import textwrap

from kcopilot.core.python_syntax import parse_module
from kcopilot.core.record import Record

MAX_IDEA_LENGTH = 300
MAX_EVIDENCE_LENGTH = 400
_MAX_GAIN = 1000.0
_NOTHING = re.compile(r"\W*((no|none|nothing|n/a)\b.*)?", re.IGNORECASE)
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})([^`]*)")
_DEFINES_CANDIDATE = re.compile(r"^(class[ \t]+ModelNew\b|ModelNew[ \t]*=)", re.MULTILINE)
_USES_LIBRARY = re.compile(r"\b(torch|nn|triton|tl)\.\w")
_IMPORTS = re.compile(r"^[ \t]*(import|from)[ \t]", re.MULTILINE)
_FIELD = re.compile(
    r"[ \t#*>-]{0,8}(idea|skill|gain|used|evidence|prepares|cause|fix)\*{0,2}:\*{0,2}(.*)", re.IGNORECASE
)
_GAIN = re.compile(r"(-?\d*\.?\d+)(?: ?(?:-|\N{EN DASH}|to) ?[\d.]+)? ?(%|per ?cent)?")
_ID = re.compile(r"\w(?:[\w.:/#-]*\w)?")


class Statement(Record):
    """The labelled lines of a reply: a plan, a diagnosis, or what comes with a candidate."""

    idea: str = ""
    skill: str | None = None
    """As the reply names it. Whether there is such a skill is for the reader to check."""
    gain: float | None = None
    evidence: str = ""
    prepares: str = ""
    used: list[str] = []


class Proposal(Statement):
    source: str


def read_statement(reply: str) -> Statement:
    return _statement(_split(reply)[1])


def read_proposal(reply: str) -> Proposal | None:
    """None unless the reply holds a whole candidate. Of several, the last is taken as the final word."""
    blocks, prose, unclosed = _split(reply)
    candidates = [block for block in blocks if _DEFINES_CANDIDATE.search(block)]
    # A bare file may have fences in its strings. One with none may be broken, which the evaluator will say.
    if _DEFINES_CANDIDATE.search(reply) and (not (blocks or unclosed) or _is_python(reply)):
        source, prose = reply, [line for line in reply.split("\n") if line.startswith("#")]
    elif candidates:
        source = candidates[-1]
    else:
        return None
    return Proposal(source=source, **dict(_statement(prose)))


def _statement(prose: list[str]) -> Statement:
    fields = {match[1].lower(): match[2].strip() for match in map(_FIELD.match, prose) if match}
    skill = _ID.search(fields.get("skill", "").lower())
    diagnosis = "; fix: ".join(fields[name].rstrip(".") for name in ("cause", "fix") if fields.get(name))
    prepares = fields.get("prepares", "")[:MAX_IDEA_LENGTH]
    return Statement(
        idea=(fields.get("idea") or diagnosis)[:MAX_IDEA_LENGTH],
        evidence=fields.get("evidence", "")[:MAX_EVIDENCE_LENGTH],
        prepares="" if _NOTHING.fullmatch(prepares) else prepares,
        skill=skill[0] if skill else None,
        gain=_gain(fields.get("gain", "")),
        used=list(dict.fromkeys(_ID.findall(fields.get("used", "")))),
    )


def is_excerpt(source: str) -> bool:
    """Whether it uses torch or Triton without importing anything, as a few corrected lines do."""
    return bool(_USES_LIBRARY.search(source)) and not _IMPORTS.search(source)


def write_proposal(proposal: Proposal) -> str:
    return f"Idea: {proposal.idea}\nSkill: {proposal.skill}\n\n{fenced(proposal.source, 'python')}\n"


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _split(reply: str) -> tuple[list[str], list[str], bool]:
    """The closed code blocks, the lines outside any block, and whether the last block was left open."""
    blocks: list[str] = []
    prose: list[str] = []
    code: list[str] = []
    opening = None
    for line in reply.split("\n"):
        fence = _FENCE.fullmatch(line.rstrip())
        if opening is None:
            if fence:
                opening, code = fence[1], []
            else:
                prose.append(line)
        elif fence and fence[1].startswith(opening) and not fence[2]:
            block = "\n".join(code) + "\n"
            blocks.append(textwrap.dedent(block) if block.startswith(" ") else block)
            opening = None
        else:
            code.append(line)
    return blocks, prose, opening is not None


def _is_python(text: str) -> bool:
    try:
        parse_module(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _gain(text: str) -> float | None:
    """`1.2`, `1.2x`, `20%` and `20-30%` all give 1.2."""
    match = _GAIN.search(text[:80].replace("\N{MINUS SIGN}", "-"))
    if not match:
        return None
    gain = 1 + float(match[1]) / 100 if match[2] else float(match[1])
    return gain if 0 < gain <= _MAX_GAIN else None
