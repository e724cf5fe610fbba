"""TRL's real vLLM client and adapter sync, against a server of ours that speaks vLLM's routes."""

import base64
import importlib.machinery
import io
import socket
import sys
import threading
import types
from pathlib import Path

import outlines_core
import pytest
import torch
from peft import PeftModel
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.convert_slow_tokenizer import bytes_to_unicode
from trl.generation import vllm_client, vllm_generation

from gui_gym import BackendError, SetupError
from gui_gym.training import train
from tests.endpoints import Answer, endpoint
from tests.training.toy import toy, weights_in


class Server:
    """Samples with whole forward passes of its own copy of the model, under Outlines' own mask."""

    def __init__(self, folder):
        self.folder, self.adapters, self.lock = folder, {}, threading.Lock()
        self.processor = AutoProcessor.from_pretrained(folder, max_pixels=10**7)
        tokenizer = self.processor.tokenizer
        byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
        spellings = {
            bytes(byte_of[each] for each in text): [token]
            for text, token in tokenizer.get_vocab().items()
            if token not in tokenizer.all_special_ids
        }
        self.end = tokenizer.eos_token_id
        self.vocabulary, self.indexes = outlines_core.Vocabulary(self.end, spellings), {}

    def __call__(self, asked):
        with self.lock:
            return Answer(self.reply(asked.path.partition("?")[0], asked.body and asked.json))

    def reply(self, route, body):
        match route:
            case "/v1/models":
                return {"data": [{"id": "base"}]}
            case "/server_info":
                config = {
                    "lora_config": {"max_lora_rank": 8, "max_loras": 2},
                    "parallel_config": {"data_parallel_size": 1},
                    "model_config": {"logprobs_mode": "processed_logprobs"},
                }
                return {"vllm_config": config}
            case "/v1/load_lora_adapter":
                base = AutoModelForImageTextToText.from_pretrained(self.folder)
                self.adapters[body["lora_name"]] = PeftModel.from_pretrained(
                    base, body["lora_path"]
                )
            case "/v1/chat/completions/render":
                url = body["messages"][0]["content"][0]["image_url"]["url"]
                return {"features": {"mm_placeholders": {"image": [{}]}, "url": url}}
            case "/inference/v1/generate":
                return {"choices": [self.generate(body, body["sampling_params"])]}
        return {}

    @torch.no_grad()
    def generate(self, body, how):
        image = Image.open(io.BytesIO(base64.b64decode(body["features"]["url"].split(",")[1])))
        pixels = self.processor.image_processor([image], return_tensors="pt")
        pattern, model = how["structured_outputs"]["regex"], self.adapters[body["model"]]
        if pattern not in self.indexes:
            self.indexes[pattern] = outlines_core.Index(pattern, self.vocabulary)
        guide, tokens, content = outlines_core.Guide(self.indexes[pattern]), [], []
        while not guide.is_finished():
            ids = torch.tensor([body["token_ids"] + tokens])
            kinds = (ids == model.config.image_token_id).int()
            logits = model(input_ids=ids, mm_token_type_ids=kinds, **pixels).logits[0, -1]
            allowed = guide.get_tokens()
            masked = (logits[allowed] / (how["temperature"] or 1)).log_softmax(0)
            picked = masked.exp().multinomial(1)[0] if how["temperature"] else masked.argmax()
            tokens.append(allowed[picked])
            content.append((tokens[-1], float(masked[picked])))
            guide.advance(tokens[-1])
        entries = [
            {"token": f"token_id:{token}", "logprob": logprob, "top_logprobs": []}
            for token, logprob in [*content, (self.end, 0.0)]
        ]
        return {"token_ids": [*tokens, self.end], "logprobs": {"content": entries}}


@pytest.fixture
def served(tiny_qwen, tmp_path, monkeypatch):
    """Trains through a server. TRL demands vLLM's package even then, though it uses none of it."""
    package = types.ModuleType("vllm")
    package.__spec__ = importlib.machinery.ModuleSpec("vllm", None)
    monkeypatch.setitem(sys.modules, "vllm", package)
    for module in (vllm_client, vllm_generation):
        monkeypatch.setattr(module, "is_vllm_available", lambda min_version=None: not min_version)
    config = toy(
        tiny_qwen,
        screenshot=True,
        use_vllm=True,
        vllm_mode="server",
        output_dir=tmp_path,
        task_names="lively",
        updates=2,
        groups_per_update=1,
        max_episode_steps=2,
        heldout_episodes=1,
    )
    return lambda origin: train(config, vllm_server_base_url=origin, learning_rate=1e-2)


def test_the_loss_scores_what_the_server_drew_with_the_latest_adapter(served, tiny_qwen):
    with endpoint(Server(tiny_qwen)) as (origin, asked):
        results = served(origin)
    gaps = [entry["sampling/sampling_logp_difference/max"] for entry in results.history]
    assert gaps == pytest.approx([0, 0], abs=1e-3)
    assert all(entry["grad_norm"] > 0 for entry in results.history)
    draws = [each.json for each in asked if each.path == "/inference/v1/generate"]
    phases = dict.fromkeys((it["model"][-2:], it["sampling_params"]["temperature"]) for it in draws)
    assert list(phases) == [("v1", 0), ("v1", 2), ("v2", 2), ("v3", 0)]
    *_, latest = (it.json["lora_path"] for it in asked if it.path == "/v1/load_lora_adapter")
    torch.testing.assert_close(weights_in(Path(latest)), weights_in(results.adapter))


def test_a_server_that_fails_stops_the_run_and_scores_nothing(served, tiny_qwen):
    server = Server(tiny_qwen)

    def failing(asked):
        return Answer(b"too long", 400) if "generate" in asked.path else server(asked)

    with endpoint(failing) as (origin, _), pytest.raises(BackendError, match="400, too long"):
        served(origin)


def test_a_server_that_is_not_there_is_explained(served, monkeypatch):
    monkeypatch.setattr("gui_gym.training.vllm._CONNECT_SECONDS", 0)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match=r"can't be reached.*docs/training\.md"):
            served(f"http://127.0.0.1:{unheard.getsockname()[1]}")


def test_without_vllm_its_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(SetupError, match=r"vllm is not installed.*\[vllm\]"):
        train(toy("no/such-model", use_vllm=True))
