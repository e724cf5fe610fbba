from random import Random

import pytest
import torch
from peft import PeftModel

from gui_gym.training import attention
from gui_gym.training.attention import attend_in_blocks
from gui_gym.training.lora import FusedLora
from gui_gym.training.models import load_base_model, load_model
from gui_gym.training.packing import Node, Trie, logits_after, packs
from tests.training.toy import toy


@pytest.fixture(scope="module")
def config(tiny_model):
    return toy(tiny_model("qwen2_5"))


@pytest.fixture(scope="module")
def model(config):
    model, _ = load_model(config)
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    attend_in_blocks(model)
    return model


@pytest.fixture(scope="module")
def stock(config, model, tmp_path_factory):
    """The same weights, with the libraries' own attention and LoRA layers."""
    model.save_pretrained(folder := tmp_path_factory.mktemp("adapter"))
    stock = PeftModel.from_pretrained(load_base_model(config)[0], folder)
    assert FusedLora in set(map(type, model.modules())) - set(map(type, stock.modules()))
    return stock


def branching_rows(dice, rows, count):
    for _ in range(count):
        stem = dice.choice(rows)
        more = dice.choices(range(50), k=dice.choice([0, 1, 1, 3, 70, 150]))
        rows.append(stem[: dice.choice([len(stem), dice.randint(1, len(stem))])] + more)
    return rows[-count:]


@pytest.mark.parametrize("block_cost", [0, 2_000, attention._COST_OF_A_BLOCK_ON_A_GPU])
@torch.no_grad()
def test_any_tree_gets_each_rows_own_logits_while_its_memory_is_used_again(
    model, stock, block_cost, monkeypatch
):
    monkeypatch.setattr(attention, "_COST_OF_A_BLOCK_ON_A_CPU", block_cost)
    dice, trie, known = Random(block_cost), Trie(), [[1]]
    for _ in range(8):
        trie.forget_unused()
        rows = branching_rows(dice, known, 6)
        ends = [trie.extend(trie._child(Node(None, 1, (0,)), 1), row[1:]) for row in rows]
        found = torch.cat([logits_after(model, ends[it], trie.memory) for it in packs(ends, 100)])
        wanted = torch.stack([stock(torch.tensor([row])).logits[0, -1] for row in rows])
        torch.testing.assert_close(found, wanted, atol=1e-4, rtol=0)


@torch.no_grad()
def test_remembered_tokens_do_not_fill_a_pack_and_forgotten_ones_free_their_room(model):
    trie = Trie()
    for turn in range(12):
        trie.forget_unused()
        ends = [trie.extend(Node(None, 1, (0,)), [turn] * 99) for _ in range(4)]
        assert len(list(packs(ends, 100))) == 4
        logits_after(model, ends, trie.memory)
        assert len(list(packs([trie.extend(end, [2]) for end in ends], 100))) == 1
    assert max(end.column for end in ends) < 3 * 400
