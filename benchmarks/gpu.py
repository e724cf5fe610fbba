"""A Qwen config's time and memory on a GPU, with a random model of the published shape.

Run as `python -m benchmarks.gpu qwen.yaml`. It downloads nothing and needs no backend. Every screen
is new and every step has a gradient, which is the most that an update of so many steps can cost.
"""

import argparse
import json
import random
import resource
import string
import tempfile
import time
from pathlib import Path

import torch
import transformers

from gui_gym import Template
from gui_gym.training import train
from gui_gym.training.config import load_config
from gui_gym.training.tiny import save_tiny_model
from tests.training.slides import slides_task
from tests.training.toy import lottery

SHAPES = {
    "Qwen/Qwen2.5-VL-7B-Instruct": {
        "model_type": "qwen2_5_vl",
        "text_config": {
            "vocab_size": 152_064,
            "hidden_size": 3584,
            "intermediate_size": 18_944,
            "num_hidden_layers": 28,
            "num_attention_heads": 28,
            "num_key_value_heads": 4,
            "rope_parameters": {"rope_type": "default", "mrope_section": [16, 24, 24]},
        },
        "vision_config": {"depth": 32, "hidden_size": 1280, "intermediate_size": 3420},
    },
    "Qwen/Qwen3-VL-4B-Instruct": {
        "model_type": "qwen3_vl",
        "tie_word_embeddings": True,
        "text_config": {
            "vocab_size": 151_936,
            "hidden_size": 2560,
            "intermediate_size": 9728,
            "num_hidden_layers": 36,
            "num_attention_heads": 32,
            "num_key_value_heads": 8,
            "rope_parameters": {"rope_type": "default", "mrope_section": [24, 20, 20]},
        },
        "vision_config": {
            "depth": 24,
            "hidden_size": 1024,
            "intermediate_size": 4096,
            "out_hidden_size": 2560,
            "deepstack_visual_indexes": [5, 11, 17],
        },
    },
}


def save_random_model(shape, folder):
    """Write the tiny model's processor with a vocabulary of full size, and a model to match."""
    save_tiny_model(shape["model_type"], folder)
    tiny = json.loads((folder / "config.json").read_text())
    (folder / "model.safetensors").unlink()
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, dice = tokenizer["model"]["vocab"], random.Random(0)
    vocabulary |= {each["content"]: each["id"] for each in tokenizer["added_tokens"]}
    while len(vocabulary) < shape["text_config"]["vocab_size"]:
        word = "".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 9)))
        vocabulary.setdefault("Ġ" + word, len(vocabulary))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    markers = {key: value for key, value in tiny.items() if key.endswith("_token_id")}
    config = transformers.AutoConfig.for_model(**shape, **markers)
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16)
    model.save_pretrained(folder)


def on_slides(name, models, steps, **overrides):
    """Return a config whose model is random, and whose episodes all take `steps` steps."""
    config = load_config(name)
    if not (folder := models / config.model).exists():
        save_random_model(SHAPES[config.model], folder)
    changes = {
        "model": str(folder),
        "env": "Task",
        "env_args": {"task": Template("slides", slides_task), "size": [1280, 720]},
        "reward": lottery,
        "verbs": [verb for verb in config.verbs if verb not in ("done", "fail")],
        "max_episode_steps": steps,
        "heldout_episodes": 1,
        "sample_episodes": 0,
    }
    return load_config(config, changes | overrides)


def measure(config):
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        last = train(config, output_dir=folder).history[-1]
    steps = config.groups_per_update * config.num_generations * last["episode_steps"]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"The last update, of {steps:.0f} steps: sampling {last['sample_seconds']:.1f} s, "
        f"learning {last['learn_seconds']:.1f} s. The run: {time.perf_counter() - started:.0f} s, "
        f"{torch.cuda.max_memory_allocated() / 2**30:.1f} GiB of tensors, "
        f"{torch.cuda.max_memory_reserved() / 2**30:.1f} GiB held on the GPU, "
        f"and {memory:.1f} GiB of main memory"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--steps", type=int, default=10, help="in each episode")
    parser.add_argument("--groups", type=int, default=4, help="in each update")
    parser.add_argument("--updates", type=int, default=2)
    parser.add_argument("--memory", type=float, help="GiB of the GPU that torch may use")
    parser.add_argument("--models", type=Path, default=Path("outputs/random-models"))
    given = parser.parse_args()
    sizes = {"groups_per_update": given.groups, "updates": given.updates}
    config = on_slides(given.config, given.models, given.steps, **sizes)
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    if given.memory:
        _, whole = torch.cuda.mem_get_info()
        torch.cuda.set_per_process_memory_fraction(given.memory * 2**30 / whole)
    measure(config)


if __name__ == "__main__":
    main()
