"""What is sent along with a task, and what never is."""

import pytest

from kcopilot.core.errors import UserError
from kcopilot.evaluation.sites import task_files
from tests.sites.helpers import write_files


def find(folder, source, files):
    write_files(folder, files)
    return task_files.find_task_files(source, str(folder / "tasks" / "task.py"))


def names(folder, found):
    return {str(path.relative_to(folder)) for path in found.files} - {"tasks/task.py"}


def test_what_is_imported_goes_and_nothing_else(tmp_path):
    imported = {
        "tasks/near.py": "import task, near\ndef late():\n    from lib.deep import leaf",
        "src/lib/__init__.py": "from . import sibling",
        "src/lib/sibling.py": "import importlib; importlib.import_module('by_name')",
        "src/lib/deep/leaf.py": "from ..cousin import *",
        "src/lib/cousin.py": "this does not parse",
        "src/by_name.py": "",
    }
    others = [
        "tasks/unused.py",
        "tasks/.env",
        "src/lib/weights.pt",
        "src/lib/unused.py",
        "src/torch/__init__.py",
    ]
    source = "import os, torch, near, missing\nIMPORT_PATHS = ['../src', '../absent']"
    found = find(tmp_path, source, imported | dict.fromkeys(others, ""))
    assert names(tmp_path, found) == set(imported)
    assert found.source == source


def test_an_absolute_folder_is_made_to_lead_to_its_copy(tmp_path):
    source = f"import lib\né = 1; IMPORT_PATHS = [{str(tmp_path)!r}\n'/src', '/only/on/the/box']\nlast = 1"
    found = find(tmp_path, source, {"src/lib.py": ""})
    assert names(tmp_path, found) == {"src/lib.py"}
    assert found.source == "import lib\né = 1; IMPORT_PATHS = ['../src'\n, '/only/on/the/box']\nlast = 1"


def test_a_link_to_another_kind_of_file_is_not_followed(tmp_path):
    write_files(tmp_path, {"tasks/.env": "PASSWORD=made-up"})
    (tmp_path / "tasks" / "config.py").symlink_to(".env")
    assert not names(tmp_path, find(tmp_path, "import config", {}))


@pytest.mark.parametrize("secret", ["sk-ant-" + "x" * 30, "-----BEGIN RSA PRIVATE KEY-----", "made-up-value"])
def test_a_file_with_a_secret_stops_the_sending(tmp_path, monkeypatch, secret):
    monkeypatch.setenv("WANDB_API_KEY", "made-up-value")
    with pytest.raises(UserError, match=r"config\.py seems to hold a key") as refusal:
        find(tmp_path, "import config", {"tasks/config.py": f"KEY = '{secret}'"})
    assert secret not in str(refusal.value)
    with pytest.raises(UserError, match=r"task\.py seems to hold a key"):
        find(tmp_path, f"# {secret}", {})


def test_the_limits(tmp_path):
    with pytest.raises(UserError, match="over the limit"):
        find(tmp_path, "import large", {"tasks/large.py": "#" * task_files.MOST_BYTES})
    chain = {f"tasks/m{number}.py": f"import m{number + 1}" for number in range(task_files.MOST_FILES)}
    with pytest.raises(UserError, match="over the limit"):
        find(tmp_path, "import m0", chain)
    assert len(find(tmp_path, "import m1", {}).files) == task_files.MOST_FILES
