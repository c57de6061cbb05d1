import pytest

from kcopilot.core.settings import load_settings
from tests.learn.helpers import Judge, lesson_named


@pytest.fixture(autouse=True)
def _own_config_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def settings(tmp_path):
    return load_settings(db=tmp_path / "course.db")


@pytest.fixture
def judge():
    return Judge()


@pytest.fixture
def fusion():
    return lesson_named("fusion")
