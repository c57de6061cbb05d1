"""Settings: flags, then the environment, then ./kcopilot.toml, then the user's config file."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from kcopilot.core.errors import UserError
from kcopilot.core.facts import Role
from kcopilot.core.hardware import TARGETS
from kcopilot.core.models import Effort
from kcopilot.core.prices import Price
from kcopilot.core.resources import config_folder, data_folder
from kcopilot.core.site import SiteOptions
from kcopilot.core.task import JudgeOptions, Language, Precision
from kcopilot.core.textfile import read_text

FILE_NAME = "kcopilot.toml"
MAX_STEPS = 10_000
MAX_BUDGET = 1_000_000
MAX_WIDTH = 16
_PREFIX = "KCOPILOT_"
_FLAGS = {"role_models": "--role-model", "sizes": "--set"}


class Settings(BaseSettings):
    """Build one with `load_settings`, which adds the files and explains mistakes."""

    model_config = SettingsConfigDict(
        env_prefix=_PREFIX, env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    db: Path = Field(default_factory=lambda: data_folder() / "kcopilot.db")

    proposer: Literal["auto", "claude", "builtin", "external"] = "auto"
    language: Language = "triton"
    steps: int = Field(default=12, ge=1, le=MAX_STEPS)
    budget: int = Field(default=16_000, ge=1, le=MAX_BUDGET)
    max_minutes: float | None = Field(default=None, gt=0)
    width: int = Field(default=1, ge=1, le=MAX_WIDTH)
    frugal: bool = False
    memory: bool = True
    seed: bool = True
    sweep: bool = True
    auto_approve: bool = False
    ncu: bool = True

    model: str = Field(default="claude-opus-5-5", min_length=1)
    role_models: dict[Role, Annotated[str, Field(min_length=1)]] = {}
    effort: Effort | None = None
    confirm: bool = False
    base_url: str | None = None
    max_cost: float | None = Field(default=None, ge=0)
    max_tokens: int = Field(default=32_000, ge=1, le=MAX_BUDGET)
    prices: dict[str, Price] = {}

    precision: Precision = "as-written"
    backward: bool = False
    target: str = "H100"
    sizes: dict[str, JsonValue] = {}
    atol: float | None = Field(default=None, ge=0)
    rtol: float | None = Field(default=None, ge=0)
    timeout: float = Field(default=180.0, gt=0, le=86_400)

    python: str | None = None
    remote: str | None = None
    device: str | None = Field(default=None, coerce_numbers_to_str=True)
    ray: str | None = None

    def site_options(self) -> SiteOptions:
        return SiteOptions(**{name: getattr(self, name) for name in SiteOptions.model_fields})

    def judge_options(self) -> JudgeOptions:
        return JudgeOptions(**{name: getattr(self, name) for name in JudgeOptions.model_fields})

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        files = [InitSettingsSource(settings_cls, _read(path)) for path in _files()]
        return init_settings, env_settings, *files

    @field_validator("db")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return Path(os.path.expanduser(path)).absolute()

    @field_validator("target")
    @classmethod
    def _known_target(cls, name: str) -> str:
        if name.upper() not in TARGETS:
            raise ValueError(f"it should be one of {', '.join(TARGETS)}")
        return name.upper()

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("it should be an http:// or https:// address")
            if "@" in parts.netloc or parts.query:
                raise ValueError("it is stored with the session, so it may hold no password or query")
        return url


def load_settings(**flags: Any) -> Settings:
    """A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"])).removesuffix(".[key]")
        why = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        origin = _origin(str(problem["loc"][0]), given)
        raise UserError(f"The setting {name} is not valid: {why}.", f"Correct {origin}.") from None
    except SettingsError as error:
        raise UserError(
            f"A {_PREFIX} variable cannot be read: {error}.", "Give tables such as prices as JSON."
        ) from None


def _files() -> list[Path]:
    """The settings files that exist, strongest first."""
    return [path for path in (Path(FILE_NAME), config_folder() / FILE_NAME) if os.path.exists(path)]


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(path, "settings file"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"The settings file {path} is not valid TOML: {error}.", "Correct it.") from None
    values = {name.replace("-", "_"): value for name, value in values.items()}
    for name in values.keys() - Settings.model_fields.keys():
        close = difflib.get_close_matches(name, Settings.model_fields, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(Settings.model_fields)}."
        raise UserError(f"The settings file {path} has an unknown setting, {name}.", remedy)
    if isinstance(values.get("db"), str):
        values["db"] = path.parent / os.path.expanduser(values["db"])
    return values


def _origin(name: str, flags: dict[str, Any]) -> str:
    if name in flags:
        return _FLAGS.get(name, "--" + name.replace("_", "-"))
    if os.environ.get(_PREFIX + name.upper()):
        return _PREFIX + name.upper()
    return next((f"it in {path}" for path in _files() if name in _read(path)), "it")
