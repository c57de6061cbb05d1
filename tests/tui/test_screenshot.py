import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_screenshot_shows_a_real_session_and_links_to_nothing(tmp_path):
    out = tmp_path / "screen.svg"
    subprocess.run(
        [sys.executable, "-m", "scripts.screenshot", "swiglu", out, "--steps", "1"], cwd=ROOT, check=True
    )
    svg = out.read_text()
    shown = " ".join("".join(ElementTree.fromstring(svg).itertext()).split())
    assert "FINISHED" in shown and "correct" in shown
    assert re.findall(r"https?://[^\"' )]+", svg) == ["http://www.w3.org/2000/svg"]
    assert str(ROOT) not in svg and str(tmp_path) not in svg
