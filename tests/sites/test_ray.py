"""On a real Ray cluster, whose nodes have no kcopilot."""

import json
import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.cli.harness import ROOT, finish
from tests.sites.cluster import ADDRESS, CLIENT_ADDRESS, Cluster, what_is_missing
from tests.sites.helpers import eventually, make_python, processes_with, rows, write_files

pytestmark = pytest.mark.slow

TASK = """
import torch

ROWS = 64

class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(x * torch.{}(x), -1)

def get_inputs():
    return [torch.randn(ROWS, 1000)]

def get_init_inputs():
    return []
"""
# Two connections to each site, with the stand-in for a worker.
SHARE_THE_GPUS = """
import json, sys
from pathlib import Path
from kcopilot.core.site import SiteOptions
from kcopilot.evaluation.sites import bundle, find_sites

bundle._WORKER = Path(sys.argv[2])
sites = find_sites(SiteOptions(ray=sys.argv[1]))
connections = [site.connect() for site in sites * 2]
seen = [it.request("evaluate")["environment"]["CUDA_VISIBLE_DEVICES"] for it in connections]
for it in connections:
    it.close()
# A second relay stands for another job. It gets a GPU only if the first has given one back.
from kcopilot.evaluation.sites import cluster
first, _ = cluster._relay(sys.argv[1]), cluster._relay.cache_clear()
find_sites(SiteOptions(ray=sys.argv[1]))[0].connect().request("evaluate")
print(json.dumps({"names": [site.name for site in sites], "seen": seen}))
"""


@pytest.fixture
def cluster(tmp_path):
    if missing := what_is_missing():
        pytest.skip(missing)
    with closing(Cluster(make_python(tmp_path / "nodes"))) as started:
        yield started


def client(cluster, *arguments):
    """Away from the clone, since Ray puts its driver's folder on the nodes' path."""
    return subprocess.Popen(
        cluster.inside(sys.executable, *arguments),
        cwd=cluster.folder,
        env=os.environ | cluster.environment | {"PYTHONPATH": str(ROOT), "CLIENT": f"client{cluster.folder}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_a_bench_finishes_although_a_node_is_killed(cluster, tmp_path):
    cluster.start_head("--num-cpus=1", "--num-gpus=0")
    doomed = cluster.start_node("--num-cpus=1", "--num-gpus=0")
    tasks = {f"tasks/{name}.py": TASK.format(name) for name in ("sigmoid", "tanh")}
    write_files(tmp_path, tasks)
    out = tmp_path / "out"
    bench = ["bench", tmp_path / "tasks", "--ray", ADDRESS, "--jobs", 1, "--steps", 3, "--out", out, "--json"]

    def is_in_mid_run():
        """Whether the task on that node has one attempt judged and is at its second."""
        second = "SELECT 1 FROM events WHERE kind = 'stage' AND attempt = 2"
        for result in out.glob("*/*/*/result.json"):
            [task] = json.loads(result.read_text())["tasks"]
            if "node2" in task["site"] and rows(task["database"], second):
                return task
        return None

    with client(cluster, "-m", "kcopilot", *bench) as running:
        eventually(lambda: is_in_mid_run() or running.poll() is not None)
        interrupted = is_in_mid_run()
        doomed.kill()
        result = finish(running)

    assert result.status == 0 and result.json["complete"], result.err
    by_name = {task["task"]: task for task in result.json["tasks"]}
    assert len(by_name) == 2
    moved = by_name[interrupted["task"]]
    assert moved["site"] != interrupted["site"] and moved["session"] == interrupted["session"]
    assert rows(moved["database"], "SELECT 1 FROM events WHERE text = 'reconnecting'")
    for task in by_name.values():
        database, numbers = task["database"], [(1,), (2,), (3,)]
        assert (task["status"], task["evaluations"]) == ("finished", 3)
        assert rows(database, "SELECT number FROM attempts") == numbers
        assert rows(database, "SELECT attempt FROM evaluations WHERE verdict = 'correct'") == numbers
        assert rows(database, "SELECT attempt FROM events WHERE kind = 'verdict' ORDER BY 1") == numbers
    assert eventually(lambda: not processes_with(f"client{cluster.folder}"))


def test_each_gpu_is_a_site_also_from_outside_the_cluster(cluster, stand_in, tmp_path):
    """Ray believes in GPUs that it is told of."""
    cluster.start_head("--num-cpus=1", "--num-gpus=2")
    result = finish(client(cluster, "-c", SHARE_THE_GPUS, CLIENT_ADDRESS, tmp_path / "stand_in"))
    assert result.status == 0, result.err
    assert [name[-5:] for name in result.json["names"]] == ["GPU 0", "GPU 1"]
    assert result.json["seen"] in (["0", "1", "0", "1"], ["1", "0", "1", "0"])
    assert eventually(lambda: not list(cluster.folder.glob("kcopilot-site-*")))
