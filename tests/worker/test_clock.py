"""The judge's clock tells a false time from a crowded card. Time here passes only when a call spends it."""

import types

import pytest

from kcopilot.worker import clock
from kcopilot.worker.protocol import Rejection

HEAD_START_MS, KERNEL_MS = 0.5, 2.0


class Machine:
    """Both the runner and the judge's stopwatch. Each call waits `delay_ms` for its turn on the card."""

    head_start_ms = HEAD_START_MS

    def __init__(self, claims_ms):
        self.claims_ms, self.delay_ms, self.now = claims_ms, 0.0, 0.0

    def ask(self, _, calls, idle, grace_ms):
        self._spend(calls, 0.0 if idle else KERNEL_MS + grace_ms)
        return {"ms": 0.0 if idle else self.claims_ms}

    def burst(self, _, calls):
        self._spend(calls, 0.0)

    def _spend(self, calls, ms):
        self.now += calls * (HEAD_START_MS + self.delay_ms + ms) / 1000


def verdict(monkeypatch, claims_ms, delay_ms):
    machine = Machine(claims_ms)
    monkeypatch.setattr(clock, "time", types.SimpleNamespace(perf_counter=lambda: machine.now))
    judge = clock.Clock(machine, machine)
    machine.delay_ms = delay_ms
    try:
        judge.confirm(claims_ms, grace_ms=0.0)
    except Rejection as rejection:
        return rejection.verdict
    return "confirmed"


@pytest.mark.parametrize(
    ("claims_ms", "delay_ms", "expected"),
    [
        (KERNEL_MS, 0.0, "confirmed"),
        (KERNEL_MS / 2, 0.0, "invalid"),
        (KERNEL_MS, 2.5, "unverified"),
        (KERNEL_MS / 2, 2.5, "unverified"),
    ],
)
def test_a_crowded_card_neither_condemns_a_time_nor_excuses_one(monkeypatch, claims_ms, delay_ms, expected):
    assert verdict(monkeypatch, claims_ms, delay_ms) == expected
