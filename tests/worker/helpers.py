import torch

from kcopilot.worker.source import TaskSource

CPU = torch.device("cpu")


def task(forward, inputs="torch.rand(8, 64)", layer="None", constants="", **options):
    source = f"""
import torch
from torch import nn
{constants}
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = {layer}
    def forward(self, x, y=None):
        return {forward}
def get_inputs():
    return [{inputs}]
def get_init_inputs():
    return []
"""
    return TaskSource(source, **options)
