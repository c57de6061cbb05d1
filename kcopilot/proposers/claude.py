"""Claude, or any server that speaks the Messages protocol, through the anthropic SDK.

Importing this module takes seconds. It is loaded when the first call is made.
"""

import asyncio
from typing import Any

import anthropic
from anthropic.types import Message

from kcopilot.core.models import ModelOptions
from kcopilot.core.prices import Usage
from kcopilot.proposers.claude_abilities import Abilities, abilities_of, message_parameters
from kcopilot.proposers.claude_errors import explain, explain_stop, not_messages
from kcopilot.proposers.credentials import credentials_source
from kcopilot.proposers.protocol import Listener, ProposerError, Reply, Request

_TICK_SECONDS = 0.1
# The SDK will not send a request without a key, and a local server may want none.
_PLACEHOLDER_KEY = "no-key-given"


def ask_claude(model: ModelOptions, request: Request, listener: Listener) -> Reply:
    """One streamed call. It is asynchronous inside so that a silent connection can be abandoned at once."""
    return asyncio.run(_supervise(model, request, listener))


async def _supervise(model: ModelOptions, request: Request, listener: Listener) -> Reply:
    call = asyncio.create_task(_call(model, request, listener))
    while not call.done():
        # If this raises, asyncio.run cancels the call, which closes its connection.
        listener.tick()
        await asyncio.wait([call], timeout=_TICK_SECONDS)
    return call.result()


async def _call(model: ModelOptions, request: Request, listener: Listener) -> Reply:
    keyless = credentials_source() is None
    if keyless and not model.base_url:
        raise ProposerError("There are no Anthropic credentials.", "Set ANTHROPIC_API_KEY, then resume.")
    abilities = Abilities()
    try:
        # The loop retries instead of the SDK, so that every try is stored, paid for and shown.
        async with anthropic.AsyncAnthropic(
            base_url=model.base_url, api_key=_PLACEHOLDER_KEY if keyless else None, max_retries=0
        ) as client:
            abilities = await abilities_of(client, model.name)
            message = await _stream(client, message_parameters(model, abilities, request), listener)
    except (anthropic.AnthropicError, UnicodeError) as error:
        raise explain(error, model, abilities.window) from None
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
        # The SDK does not validate a stream, so a malformed one surfaces as any of these.
        raise not_messages() from None
    if failure := explain_stop(message):
        raise failure
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        usage=_usage(message),
        cut_off=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
    )


async def _stream(
    client: anthropic.AsyncAnthropic, parameters: dict[str, Any], listener: Listener
) -> Message:
    message: Message | None = None
    async with client.messages.stream(**parameters) as stream:
        async for event in stream:
            if event.type == "text":
                listener.hear("text", event.text)
            elif event.type == "thinking":
                listener.hear("thinking", event.thinking)
            elif event.type in ("message_start", "message_delta"):
                message = stream.current_message_snapshot
                listener.count(_usage(message))
    if message is None:
        raise not_messages()
    return message


def _usage(message: Message) -> Usage:
    usage = message.usage
    return Usage(
        input=usage.input_tokens or 0,
        output=usage.output_tokens or 0,
        cache_write=usage.cache_creation_input_tokens or 0,
        cache_read=usage.cache_read_input_tokens or 0,
        complete=message.stop_reason is not None,
    )
