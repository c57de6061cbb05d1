"""The shipped skills, read straight from their files."""

import re
from pathlib import Path
from typing import NamedTuple

import yaml

ROOT = Path(__file__).parents[2]


class Skill(NamedTuple):
    header: dict
    body: str
    fence: str
    """`python` or `cuda`."""
    example: str


def _read(path):
    _, header, body = path.read_text().split("---\n", 2)
    [(fence, example)] = re.findall(r"```(\w+)\n(.*?)```", body, re.DOTALL)
    return Skill(yaml.safe_load(header), body, fence, example)


SKILLS = {path.stem: _read(path) for path in sorted((ROOT / "knowledge/skills").glob("*.md"))}


def candidate(*skills, forward="pass"):
    """A candidate's source that holds the examples of these skills."""
    examples = [SKILLS[name] for name in skills]
    parts = [
        skill.example if skill.fence == "python" else f'SOURCE = r"""{skill.example}"""' for skill in examples
    ]
    return "\n".join([*parts, f"class ModelNew:\n    def forward(self, x):\n        {forward}\n"])
