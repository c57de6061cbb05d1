import subprocess
import sys

import pytest

from kcopilot.store.lease import Lease, LeaseHeldError

HOLD = """
import pathlib, sys
from kcopilot.store.lease import Lease
Lease(pathlib.Path(sys.argv[1]), 1).acquire()
print(flush=True)
sys.stdin.read()
"""


def test_one_holder_for_each_session_and_no_litter(tmp_path):
    database = tmp_path / "k.db"
    with Lease(database, 1), Lease(database, 2), pytest.raises(LeaseHeldError):
        Lease(database, 1).acquire()
    assert not Lease(database, 1).is_held()
    assert list(tmp_path.iterdir()) == []


def test_a_link_to_the_database_shares_its_leases(tmp_path):
    (tmp_path / "link.db").symlink_to(tmp_path / "k.db")
    with Lease(tmp_path / "k.db", 1):
        assert Lease(tmp_path / "link.db", 1).is_held()


def test_a_dead_holders_lease_is_taken_over_at_once(tmp_path):
    lease = Lease(tmp_path / "k.db", 1)
    command = [sys.executable, "-c", HOLD, tmp_path / "k.db"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(LeaseHeldError, match=f"process {holder.pid}"):
            lease.acquire()
        holder.kill()
    with lease:
        assert lease.is_held()
