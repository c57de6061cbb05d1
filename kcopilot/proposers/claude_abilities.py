"""What a model can do, as its server says, and the request that suits it."""

from dataclasses import dataclass
from typing import Any, get_args

import anthropic
from anthropic.types import ModelInfo

from kcopilot.core.models import Effort, ModelOptions
from kcopilot.proposers.protocol import Request

_EFFORTS: tuple[Effort, ...] = get_args(Effort)
# On the low side, so that the room left for the reply is rather understated.
_CHARACTERS_PER_TOKEN = 3
_LEAST_THINKING = 1024
_LEAST_REPLY = 256
_LOOKUP_SECONDS = 10.0
_NO_SUCH_PAGE = (400, 404, 405, 501)


@dataclass(frozen=True)
class Abilities:
    """What is unknown is not asked for."""

    window: int | None = None
    longest_reply: int | None = None
    thinking: str | None = None
    """`adaptive`, or `enabled` for a model that must be given a budget."""
    efforts: tuple[Effort, ...] | None = None


_known: dict[tuple[str, str], Abilities] = {}


async def abilities_of(client: anthropic.AsyncAnthropic, name: str) -> Abilities:
    """Asked once for each server and model. It costs nothing."""
    key = str(client.base_url), name
    if key not in _known:
        _known[key] = await _look_up(client, name)
    return _known[key]


def message_parameters(model: ModelOptions, abilities: Abilities, request: Request) -> dict[str, Any]:
    limits = [request.max_tokens, abilities.longest_reply or request.max_tokens]
    if abilities.window:
        limits.append(max(abilities.window - len(request.prompt) // _CHARACTERS_PER_TOKEN, _LEAST_REPLY))
    max_tokens = min(limits)
    parameters: dict[str, Any] = {
        "model": model.name,
        "max_tokens": max_tokens,
        "messages": [{"role": "user", "content": _blocks(request)}],
    }
    if abilities.thinking == "adaptive":
        parameters["thinking"] = {"type": "adaptive", "display": "summarized"}
    elif abilities.thinking and model.effort != "low" and max_tokens // 2 >= _LEAST_THINKING:
        # Thinking counts towards max_tokens, so half is kept for the kernel.
        parameters["thinking"] = {"type": "enabled", "budget_tokens": max_tokens // 2}
    if effort := _nearest_effort(model.effort, abilities.efforts):
        parameters["output_config"] = {"effort": effort}
    return parameters


def _blocks(request: Request) -> list[dict[str, Any]]:
    stable, rest = request.prompt[: request.stable], request.prompt[request.stable :]
    # The API refuses a block that holds only white space.
    if not stable.strip() or not rest.strip():
        return [{"type": "text", "text": request.prompt}]
    return [
        {"type": "text", "text": stable, "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": rest},
    ]


def _nearest_effort(wanted: Effort | None, offered: tuple[Effort, ...] | None) -> Effort | None:
    """The highest on offer that is no higher than the one wanted, as more would cost more."""
    if wanted is None or offered is None:
        return wanted
    allowed = [effort for effort in _EFFORTS[: _EFFORTS.index(wanted) + 1] if effort in offered]
    return allowed[-1] if allowed else next(iter(offered), None)


async def _look_up(client: anthropic.AsyncAnthropic, name: str) -> Abilities:
    for ask in (_from_its_page, _from_the_list):
        try:
            return await ask(client.with_options(timeout=_LOOKUP_SECONDS), name)
        except anthropic.APIStatusError as error:
            if error.status_code not in _NO_SUCH_PAGE:
                raise
        except (anthropic.APITimeoutError, AttributeError, LookupError, TypeError, ValueError):
            pass  # Another maker's server may answer anything here, and still speak Messages.
    return Abilities()


async def _from_its_page(client: anthropic.AsyncAnthropic, name: str) -> Abilities:
    info: ModelInfo = await client.models.retrieve(name)
    window, longest_reply = _count(info.max_input_tokens), _count(info.max_tokens)
    if info.capabilities is None:
        return Abilities(window, longest_reply)

    def supported(options: object, option: str) -> bool:
        return bool(getattr(getattr(options, option, None), "supported", False))

    thinking = [kind for kind in ("adaptive", "enabled") if supported(info.capabilities.thinking.types, kind)]
    efforts = tuple(effort for effort in _EFFORTS if supported(info.capabilities.effort, effort))
    return Abilities(window, longest_reply, next(iter(thinking), None), efforts)


async def _from_the_list(client: anthropic.AsyncAnthropic, name: str) -> Abilities:
    """llama.cpp has no page for a model, and serves its only one under any name."""
    listed = [info.to_dict(warnings=False) for info in (await client.models.list()).data]
    (described,) = [info for info in listed if info["id"] == name] or listed
    meta: Any = described["meta"]
    return Abilities(window=_count(meta["n_ctx"]))


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
