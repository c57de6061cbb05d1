"""Turns each way that a call to Claude fails into its cause and what to do about it."""

import math
import re

import anthropic
from anthropic.types import Message

from kcopilot.core.models import ModelOptions
from kcopilot.proposers.credentials import credentials_source, redact
from kcopilot.proposers.protocol import ProposerError, RefusedError, TransientError

_LATER = "Resume in a while."
_OTHERWISE = "resume with --proposer builtin"
_MAX_QUOTE = 300
_OVERFLOW = re.compile(r"too long|context (size|window|length|limit)", re.IGNORECASE)
_TRANSIENT_TYPES = ("overloaded_error", "api_error", "timeout_error", "rate_limit_error")


def explain(error: Exception, model: ModelOptions, window: int | None) -> ProposerError:
    if isinstance(error, anthropic.APIStatusError):
        return _explain_status(error, model, window)
    if isinstance(error, anthropic.APITimeoutError):
        return TransientError("The model's server went silent.", _LATER)
    if isinstance(error, anthropic.APIConnectionError):
        remedy = "Check the network" + (" and the server that --base-url names" if model.base_url else "")
        cause = _quote(str(error.__cause__ or "") or str(error))
        return TransientError(f"The connection to the model failed: {cause}.", f"{remedy}, then resume.")
    if isinstance(error, UnicodeError):
        return ProposerError("The API key has a character that cannot be sent.", "Copy it again and resume.")
    return ProposerError(f"The model cannot be called: {_quote(str(error))}.", "Correct that, then resume.")


def explain_stop(message: Message) -> ProposerError | None:
    """For a stream that ended without an error and without a reply."""
    if message.stop_reason is None:
        return TransientError("The model's reply was cut off in mid-stream.", _LATER)
    if message.stop_reason == "refusal":
        details = message.stop_details
        category = f" ({details.category})" if details and details.category else ""
        why = f": {_quote(details.explanation)}" if details and details.explanation else ""
        return RefusedError(
            f"The model refused this request{category}{why}.",
            f"It was not asked again. The work so far is kept, and you can {_OTHERWISE}.",
        )
    return None


def not_messages() -> ProposerError:
    return ProposerError("The server's answer is not a Messages stream.", "Check --base-url, then resume.")


def _explain_status(
    error: anthropic.APIStatusError, model: ModelOptions, window: int | None
) -> ProposerError:
    status = error.status_code
    sent = error.request.headers.get("authorization", "").removeprefix("Bearer ")
    said = _quote(error.api_message or error.message, sent)
    if status in (401, 403):
        where = credentials_source() or "ANTHROPIC_API_KEY"
        return ProposerError(f"The API key was rejected: {said}.", f"Check {where}, then resume.")
    if status == 402 or error.type == "billing_error" or "credit balance" in said:
        return ProposerError(
            f"The account has no credit: {said}.", f"Add credit and resume, or {_OTHERWISE}."
        )
    if status == 404:
        remedy = "Resume with another --model" + (" or --base-url." if model.base_url else ".")
        return ProposerError(f"The model {model.name} was not found: {said}.", remedy)
    if status == 413 or (status == 400 and _OVERFLOW.search(said)):
        remedy = "Resume with a smaller --budget"
        if window:
            remedy += f": the context holds {window:,} tokens, the reply included."
        else:
            remedy += ", or lower the max_tokens setting."
        return ProposerError(f"The prompt overflows the model's context: {said}.", remedy)
    if status == 429:
        return TransientError(f"The rate limit was reached: {said}.", _LATER, _retry_after(error))
    # An error in mid-stream comes with status 200, so only its type tells.
    if status in (408, 409) or status >= 500 or error.type in _TRANSIENT_TYPES:
        trouble = "is overloaded" if error.type == "overloaded_error" else "failed"
        return TransientError(f"The model's server {trouble}: {said}.", _LATER, _retry_after(error))
    return ProposerError(f"The request was rejected: {said}.", "Check --model and max_tokens, then resume.")


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    try:
        seconds = float(error.response.headers.get("retry-after", ""))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None


def _quote(text: str, secret: str | None = None) -> str:
    return " ".join(redact(text, secret).split())[:_MAX_QUOTE].rstrip(".")
