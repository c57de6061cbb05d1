"""Where prompts, knowledge and the user's own files are."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_config_path, user_data_path

_PACKAGE = Path(__file__).resolve().parent.parent


def config_folder() -> Path:
    return user_config_path("kcopilot")


def data_folder() -> Path:
    return user_data_path("kcopilot")


def cache_folder() -> Path:
    return user_cache_path("kcopilot")


def search_path(kind: Literal["prompts", "knowledge"]) -> list[Path]:
    """The user's overrides, then the shipped files: inside the package in a wheel, beside it in a clone."""
    in_wheel = _PACKAGE / "shipped" / kind
    return [config_folder() / kind, in_wheel if in_wheel.is_dir() else _PACKAGE.parent / kind]


def knowledge_files(folder: str, pattern: str) -> dict[str, Path]:
    """Files of one knowledge folder by stem. A user's file replaces the shipped one of the same name."""
    found = {
        path.stem: path
        for root in reversed(search_path("knowledge"))
        for path in (root / folder).glob(pattern)
    }
    return dict(sorted(found.items()))
