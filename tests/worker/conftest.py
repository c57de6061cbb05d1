import pytest
import torch


@pytest.fixture
def as_in_a_worker():
    with torch.no_grad():
        yield
