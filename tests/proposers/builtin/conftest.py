from contextlib import closing

import pytest

from tests.proposers.builtin.helpers import Bench


@pytest.fixture(scope="session")
def bench():
    with closing(Bench("interpret")) as process:
        yield process


@pytest.fixture(scope="session")
def compiler():
    with closing(Bench("compile")) as process:
        yield process
