from unittest.mock import patch

import pytest
import torch

from gui_gym.training.models import load_base_model
from gui_gym.training.windows import attend_in_windows
from tests.training.toy import toy


@pytest.mark.parametrize("grids", [[(2, 2)], [(16, 16)], [(18, 26)], [(10, 4), (8, 20)]], ids=str)
@torch.no_grad()
def test_the_tower_gives_its_own_features_in_one_call_for_each_layer(tiny_qwen, grids):
    model, _ = load_base_model(toy(tiny_qwen))
    grid = torch.tensor([(1, *each) for each in grids])
    pixels = torch.randn(int(grid.prod(1).sum()), 3 * 2 * 14 * 14)
    stock = model.model.get_image_features(pixels, grid).pooler_output
    attend_in_windows(model)
    attention = torch.nn.functional.scaled_dot_product_attention
    with patch("torch.nn.functional.scaled_dot_product_attention", wraps=attention) as spy:
        ours = model.model.get_image_features(pixels, grid).pooler_output
    torch.testing.assert_close(ours, stock, atol=1e-4, rtol=0)
    assert spy.call_count == model.config.vision_config.depth
