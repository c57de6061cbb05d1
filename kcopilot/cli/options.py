"""The options of the commands that drive a session."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _search(flag: str, description: str, metavar: str | None = None) -> Any:
    return Option(flag, metavar=metavar, help=description, rich_help_panel="Search")


def _claude(flag: str, description: str, metavar: str) -> Any:
    return Option(flag, metavar=metavar, help=description, rich_help_panel="Claude")


SessionArgument = Annotated[int, Argument(metavar="SESSION", help="Its number in `kcopilot sessions`.")]
OutOption = Annotated[Path | None, Option("--out", metavar="FILE", help="Keep the best kernel in this file.")]

ProposerOption = Annotated[str | None, _search("--proposer", "auto, claude, builtin or external.", "NAME")]
LanguageOption = Annotated[str | None, _search("--language", "triton or cuda.", "NAME")]
StepsOption = Annotated[int | None, _search("--steps", "How many candidates to ask for.", "N")]
BudgetOption = Annotated[int | None, _search("--budget", "The most that one prompt may hold.", "TOKENS")]
NoMemoryOption = Annotated[bool, _search("--no-memory", "Neither use long-term memory nor add to it.")]
NoSeedOption = Annotated[bool, _search("--no-seed", "Do not start a model from the built-in first draft.")]
AutoApproveOption = Annotated[bool, _search("--auto-approve", "Approve what is learned without asking.")]
NoNcuOption = Annotated[bool, _search("--no-ncu", "Do not run Nsight Compute on each new best.")]

ModelOption = Annotated[str | None, _claude("--model", "The model to call.", "ID")]
BaseUrlOption = Annotated[str | None, _claude("--base-url", "Another Messages-compatible server.", "URL")]
MaxCostOption = Annotated[float | None, _claude("--max-cost", "The most that the session may cost.", "USD")]
