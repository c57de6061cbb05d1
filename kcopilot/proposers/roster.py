"""Chooses a session's proposer, and makes it."""

from typing import Any

from kcopilot.core.errors import UserError
from kcopilot.core.models import ModelOptions, RoleModel
from kcopilot.core.prices import price_of
from kcopilot.core.session import ProposerName, SessionOptions
from kcopilot.core.settings import Settings
from kcopilot.proposers.credentials import credentials_source
from kcopilot.proposers.drafter import Drafter
from kcopilot.proposers.external import External
from kcopilot.proposers.protocol import Listener, Proposer, Reply, Request

DEFAULT_MAX_COST = 5.0


class Claude:
    """Keeps the SDK's slow import off the first frame, and out of sessions that never call it."""

    def __init__(self, model: ModelOptions) -> None:
        self._model = model

    def moves(self, request: Request) -> None:
        return None

    def answer(self, request: Request, listener: Listener) -> Reply:
        from kcopilot.proposers.claude import ask_claude

        return ask_claude(self._model.for_role(request.role), request, listener)


def assemble(options: SessionOptions) -> dict[ProposerName, Proposer]:
    """Those that may work on a session: its own, and the built-in one for a seed."""
    proposers: dict[ProposerName, Proposer] = {"builtin": Drafter(), "external": External()}
    if options.model:
        proposers["claude"] = Claude(options.model)
    return proposers


def choose_proposer(settings: Settings) -> dict[str, Any]:
    """The `proposer`, `why` and `model` of a session's options."""
    source = credentials_source()
    reachable = bool(source or settings.base_url)
    if settings.proposer == "external":
        return {"proposer": "external", "why": "An outside agent answers the prompts.", "model": None}
    if settings.proposer == "claude" or (settings.proposer == "auto" and reachable):
        if not reachable:
            raise UserError(
                "Claude needs credentials, and none were found.",
                "Set ANTHROPIC_API_KEY, or use --proposer builtin or --proposer external.",
            )
        where = f" at {settings.base_url}" if settings.base_url else ""
        how = f", with credentials from {source}" if source else ""
        why = f"The model {settings.model}{where} writes the kernels{how}."
        return {"proposer": "claude", "why": why, "model": _model_options(settings)}
    if settings.language == "cuda":
        raise UserError(
            "The built-in proposer writes Triton only.",
            "For CUDA C++, set ANTHROPIC_API_KEY and use --proposer claude, or use --proposer external.",
        )
    because = "as asked" if settings.proposer == "builtin" else "as no Anthropic credentials were found"
    why = f"The built-in proposer writes the kernels, {because}."
    return {"proposer": "builtin", "why": why, "model": None}


def _model_options(settings: Settings) -> ModelOptions:
    prices = {
        name: price_of(name, settings.prices) for name in (settings.model, *settings.role_models.values())
    }
    unpriced = next((name for name, price in prices.items() if price is None), None)
    # Without a limit, a priced model beside an unpriced one could spend without bound.
    if unpriced and (settings.max_cost is not None or any(prices.values())):
        raise UserError(
            f"The price of {unpriced} is unknown, so a cost limit cannot be kept.",
            f'Add it to kcopilot.toml, in dollars per million tokens: prices."{unpriced}" = '
            "{ input = 3, output = 15 }",
        )
    return ModelOptions(
        name=settings.model,
        base_url=settings.base_url,
        max_tokens=settings.max_tokens,
        price=prices[settings.model],
        max_cost=DEFAULT_MAX_COST if settings.max_cost is None and not unpriced else settings.max_cost,
        effort=settings.effort,
        roles={role: RoleModel(name=name, price=prices[name]) for role, name in settings.role_models.items()},
    )
