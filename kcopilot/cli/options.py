"""The flags that stand for settings, in groups that commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kcopilot.cli.shared import parse_role_models, parse_sizes
from kcopilot.core.hardware import TARGETS
from kcopilot.core.settings import load_settings

SessionArgument = Annotated[int, Argument(metavar="SESSION", help="Its number in `kcopilot sessions`.")]
OutOption = Annotated[Path | None, Option("--out", metavar="FILE", help="Keep the best kernel in this file.")]


@dataclass(frozen=True)
class Flag:
    name: str
    kind: Any
    metavar: str | None
    help: str
    stands_for: str | None = None
    """The setting, where it has another name."""
    parse: Callable[[Any], Any] | None = None

    @property
    def setting(self) -> str:
        return self.stands_for or self.name.removeprefix("--").removeprefix("no-").replace("-", "_")

    def value(self, given: Any) -> Any:
        """None when the flag was not given, which leaves its setting alone."""
        if self.kind is bool:
            return not self.name.startswith("--no-") if given else None
        return self.parse(given) if self.parse else given


@dataclass(frozen=True)
class Group:
    title: str | None
    flags: tuple[Flag, ...]

    def only(self, *settings: str) -> "Group":
        return Group(self.title, tuple(flag for flag in self.flags if flag.setting in settings))

    def without(self, *settings: str) -> "Group":
        return Group(self.title, tuple(flag for flag in self.flags if flag.setting not in settings))


def _switch(name: str, description: str) -> Flag:
    return Flag(name, bool, None, description)


DATABASE = Group(None, (Flag("--db", Path, "FILE", "The database to use."),))
SEARCH = Group(
    "Search",
    (
        Flag("--proposer", str, "NAME", "auto, claude, builtin or external."),
        Flag("--language", str, "NAME", "triton or cuda."),
        Flag("--steps", int, "N", "How many candidates to ask for."),
        Flag("--max-minutes", float, "N", "Stop after this long."),
        Flag("--budget", int, "TOKENS", "The most that one prompt may hold."),
        Flag("--width", int, "N", "How many proposals are in flight at once."),
        _switch("--frugal", "Plan and write each candidate in one call."),
        _switch("--no-memory", "Neither use long-term memory nor add to it."),
        _switch("--no-seed", "Do not start a model from the built-in proposer's best."),
        _switch("--no-sweep", "Do not try other launch parameters on a model's kernels."),
        _switch("--auto-approve", "Approve what is learned without asking."),
        _switch("--no-ncu", "Do not run Nsight Compute on kernels to build on."),
    ),
)
CLAUDE = Group(
    "Claude",
    (
        Flag("--model", str, "ID", "The model to call."),
        Flag(
            "--role-model",
            list[str],
            "ROLE=ID",
            "A role's own. Repeatable.",
            "role_models",
            parse_role_models,
        ),
        Flag("--effort", str, "LEVEL", "How hard it thinks: low, medium, high, xhigh or max."),
        Flag("--base-url", str, "URL", "Another Messages-compatible server."),
        Flag("--max-cost", float, "USD", "The most that the session may cost."),
    ),
)
ON_SCREEN = Group("Claude", (_switch("--confirm", "Ask before each paid call."),))
JUDGING = Group(
    "Judging",
    (
        Flag("--precision", str, "NAME", "as-written, tf32, bf16 or fp16, for baselines too."),
        _switch("--backward", "Check the gradients too, and time forward plus backward."),
        Flag("--target", str, "GPU", f"What to build for without a GPU: {', '.join(TARGETS)}."),
        Flag(
            "--set", list[str], "NAME=VALUE", "Override a size of the task. Repeatable.", "sizes", parse_sizes
        ),
        Flag("--atol", float, "X", "Absolute tolerance, instead of calibrated."),
        Flag("--rtol", float, "X", "Relative tolerance, instead of calibrated."),
        Flag("--timeout", float, "SECONDS", "Time limit for one candidate."),
    ),
)
MACHINES = Group(
    "Machines",
    (
        Flag("--python", str, "PATH", "Run the worker under this interpreter."),
        Flag("--remote", str, "HOST", "Run the worker on this host, over ssh."),
        Flag("--device", str, "N[,N]", "Which of the visible GPUs to use."),
        Flag("--ray", str, "ADDRESS", "Spread the work over this Ray cluster."),
    ),
)


def takes(*groups: Group) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command these flags and `--db`.

    Its parameter `settings` receives the settings that result. One named `given` receives the settings that
    were given as flags, by name.
    """
    flags = [(group.title, flag) for group in (*groups, DATABASE) for flag in group.flags]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = inspect.signature(command).parameters

        @functools.wraps(command)
        def with_settings(**arguments: Any) -> None:
            values = {flag.setting: flag.value(arguments.pop(flag.setting)) for _, flag in flags}
            given = {name: value for name, value in values.items() if value is not None}
            offered = {"settings": load_settings(**given), "given": given}
            command(**arguments, **{name: value for name, value in offered.items() if name in own})

        parameters = [own[name] for name in own if name not in ("settings", "given")]
        parameters += [_parameter(title, flag) for title, flag in flags]
        # Typer reads both.
        with_settings.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_settings.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_settings

    return decorate


def _parameter(panel: str | None, flag: Flag) -> inspect.Parameter:
    option = Option(flag.name, metavar=flag.metavar, help=flag.help, rich_help_panel=panel)
    kind, default = (bool, False) if flag.kind is bool else (flag.kind | None, None)
    return inspect.Parameter(
        flag.setting, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
