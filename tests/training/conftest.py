import functools

import pytest

from gui_gym.training.tiny import save_tiny_model
from tests.controllers.vm.fixtures import machine, serve

__all__ = ["machine", "serve"]


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Gives the folder of a random model of two layers, in one of Qwen's architectures."""

    @functools.cache
    def tiny_model(architecture):
        save_tiny_model(architecture, folder := tmp_path_factory.mktemp(architecture))
        return str(folder)

    return tiny_model


@pytest.fixture(scope="session")
def tiny_qwen(tiny_model):
    return tiny_model("qwen2_5_vl")
