"""A whole campaign, with a scripted answerer who sees only the files, and the stand-in for a GPU."""

import itertools
import lzma
import math
import shutil
import threading

import pytest

from benchmarks import campaign_report
from benchmarks.campaign import Campaign, main
from benchmarks.campaign_archive import pack, unpack
from benchmarks.campaign_report import SIGNS, report_on
from kcopilot.core.errors import UserError
from tests.agent.helpers import SWISH, Rig, candidate, plan

WORDS = {
    "planner": plan(evidence="long_scoreboard takes 62% of warp time"),
    "diagnoser": "Cause: a mask\nFix: add it",
    "policy_critic": "Too high.",
    "gap_critic": "No headroom.",
    "update_critic": '{"edits": []}',
}


@pytest.fixture
def kernelbench(tmp_path):
    level = tmp_path / "KernelBench" / "level1"
    level.mkdir(parents=True)
    for number in (1, 2, 3):
        (level / f"{number}_Swish.py").write_text(SWISH.source)
    return tmp_path


def answer(folder, tags):
    """First kernels take 0.5 ms, each improvement fails, and its repair takes 0.25 ms."""
    prompts = sorted((folder / "prompts").iterdir())
    for file in prompts:
        role = file.stem.partition("-")[2]
        ms, verdict = {"generator": (0.5, "correct"), "optimiser": (1, "wrong")}.get(role, (0.25, "correct"))
        source = candidate(ms, verdict) + f"\n\ndef kernel_{next(tags)}():\n    pass\n"
        (folder / "replies" / file.name).write_text(WORDS.get(role) or source)
    return prompts


@pytest.mark.slow
def test_six_candidates_a_session_show_all_four_signs_in_four_batches(kernelbench, tmp_path, capsys):
    laptop, gpu, rig = Campaign(tmp_path / "laptop"), Campaign(tmp_path / "gpu"), Rig("measured")
    main(["start", str(laptop.folder), str(kernelbench), "level1/1", "level1/2", "level1/3:cuda"])
    gpu.folder.mkdir()
    tags = itertools.count()
    for _ in range(4):
        shutil.copy(laptop.database, gpu.database)
        gpu.evaluate(None, 3, True, lambda task, options, site: rig(task, options))
        shutil.copy(gpu.database, laptop.database)
        laptop.exchange()
        while answer(laptop.folder, tags):
            laptop.exchange()

    report = report_on(laptop.folder)
    assert [(row["status"], row["candidates"]) for row in report["sessions"]] == [("finished", 6)] * 6
    for arm, signs in (("memory", SIGNS), ("no-memory", SIGNS[:3])):
        totals = report["arms"][arm]
        assert tuple(sign for sign, places in totals["shows"].items() if places) == signs
        assert totals["valid_rate"] == pytest.approx(4 / 6)
        assert totals["over_eager"] == {"geometric_mean": pytest.approx(4), "problems": 3}
        assert totals["over_compile"]["geometric_mean"] == pytest.approx(0.8 / 0.25)
    assert len(report["arms"]["memory"]["shows"]["full critic cycle"]) == 1
    assert report["arms"]["memory"]["prompt_tokens"] > report["arms"]["no-memory"]["prompt_tokens"]
    campaign_report.main([str(laptop.folder)])
    assert "geometric mean over torch.compile: 3.20x, on 3 of 3 problems" in capsys.readouterr().out


def test_a_useless_reply_stays_in_its_folder_and_a_wrong_name_starts_nothing(kernelbench, tmp_path, capsys):
    campaign = Campaign(tmp_path / "campaign")
    with pytest.raises(UserError, match="no problem level1/9"):
        campaign.start(kernelbench, ["level1/1", "level1/9"])
    campaign.start(kernelbench, ["level1/1"], width=1)
    campaign.evaluate(None, 1, True, lambda task, options, site: Rig()(task, options))
    campaign.exchange()
    useless, good = sorted(file.name for file in (campaign.folder / "prompts").iterdir())
    (campaign.folder / "replies" / useless).write_text("I would fuse it.")
    (campaign.folder / "replies" / good).write_text(candidate())
    campaign.exchange()
    assert f"{useless} was not taken" in capsys.readouterr().out
    for folder in ("prompts", "replies"):
        assert [file.name for file in (campaign.folder / folder).iterdir()] == [useless]


def test_the_time_limit_pauses_a_session_whose_worker_it_closes(kernelbench, tmp_path, monkeypatch):
    campaign, rig = Campaign(tmp_path / "campaign"), Rig(gate=threading.Semaphore(0))
    campaign.start(kernelbench, ["level1/1"], width=1)
    campaign.evaluate(None, 2, True, lambda task, options, site: rig(task, options))
    campaign.exchange()
    answer(campaign.folder, itertools.count())
    campaign.exchange()
    monkeypatch.setattr("kcopilot.bench.pool.monotonic", lambda: math.inf if rig.count("evaluate") > 1 else 0)
    campaign.evaluate(1, 2, True, lambda task, options, site: rig(task, options))
    assert [row["status"] for row in report_on(campaign.folder)["sessions"]] == ["paused"] * 2


def test_an_archive_holds_no_problem_and_no_path_and_the_campaign_goes_on_from_it(kernelbench, tmp_path):
    first, second, file = Campaign(tmp_path / "first"), Campaign(tmp_path / "second"), tmp_path / "archive"
    first.start(kernelbench, ["level1/1"], width=1)
    first.evaluate(None, 1, True, lambda task, options, site: Rig()(task, options))
    first.exchange()
    answer(first.folder, itertools.count())
    first.exchange()
    pack(first.folder, kernelbench, file)
    image = lzma.decompress(file.read_bytes())
    assert (b"class Model(" in image, str(tmp_path).encode() in image) == (False, False)

    unpack(second.folder, kernelbench, file)
    for campaign in (first, second):
        campaign.evaluate(None, 1, True, lambda task, options, site: Rig()(task, options))
    assert report_on(second.folder) == report_on(first.folder)
    assert SWISH.source.strip() in next((second.folder / "transcripts").iterdir()).read_text()

    (kernelbench / "KernelBench" / "level1" / "1_Swish.py").write_text("# Changed\n" + SWISH.source)
    for command, folder in ((pack, first.folder), (unpack, tmp_path / "third")):
        with pytest.raises(UserError, match="does not have 1_Swish as the campaign had it"):
            command(folder, kernelbench, file)
    assert not (tmp_path / "third").exists()
    assert lzma.decompress(file.read_bytes()) == image
