"""Turning a prompt into what a text or vision model reads."""

import hashlib
from collections import deque
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import torch
from peft import PeftModel
from PIL import Image
from tokenizers import Tokenizer

from gui_gym.agents.prompt import Prompt
from gui_gym.controllers.protocol import Pixels
from gui_gym.errors import ConfigError

_SLOT = "\0text\0"
_RECENT_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class Opening:
    """A chat up to the user's text: the system message and the screenshot, already embedded."""

    tokens: tuple[int, ...]
    embeddings: torch.Tensor
    """For each token from `shared` on: its embedding, then what Qwen3-VL adds after early layers.

    They are kept in main memory, since an update holds those of all its frames.
    """

    positions: torch.Tensor
    """One row for each token: its place, or Qwen's three coordinates."""

    frame: bytes
    """The screenshot's hash, which tells its image tokens from those of another."""

    shared: int
    """How many tokens come before the image."""


@dataclass(frozen=True)
class Context:
    """Everything that a model reads before it replies."""

    opening: Opening
    tokens: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.opening.tokens) + len(self.tokens)


def frame_hash(screenshot: Pixels | None) -> bytes:
    """Return a key that equal screenshots share."""
    if screenshot is None:
        return b""
    return hashlib.sha256(repr(screenshot.shape).encode() + screenshot.tobytes()).digest()


class Encoder:
    """Encodes prompts for one model, whose embeddings and vision tower must stay frozen."""

    def __init__(self, model: Any, processor: Any) -> None:
        self._model: Any = model.get_base_model() if isinstance(model, PeftModel) else model
        self._processor = processor
        self.tokenizer = getattr(processor, "tokenizer", processor)
        # A copy that knows no added token, so that a page which spells one is read as text.
        backend = self.tokenizer.backend_tokenizer
        self._plain = Tokenizer(backend.model)
        self._plain.normalizer = backend.normalizer
        self._plain.pre_tokenizer = backend.pre_tokenizer
        self._openings: WeakValueDictionary[tuple[str, bytes], Opening] = WeakValueDictionary()
        self._recent: deque[Opening] = deque()
        self._recent_bytes = 0
        question = [self._message("user", _SLOT)]
        closing = self._render(question, add_generation_prompt=True).partition(_SLOT)[2]
        self._closing = self.tokenizer.encode(closing, add_special_tokens=False)
        answered = self._render([*question, self._message("assistant", _SLOT)])
        self.reply_prefix = " " if answered.endswith(" ", 0, answered.rindex(_SLOT)) else ""
        """What the chat template puts before a reply, and the model therefore expects to write."""

    def usual_tokens(self, reply: str) -> list[int]:
        """Return a reply as the model's tokenizer would cut it."""
        return list(self.tokenizer.encode(reply, add_special_tokens=False))

    def encode(self, prompt: Prompt) -> Context:
        """Encode a prompt. A screenshot that is recent or in use does not pass the tower again."""
        key = prompt.system, frame_hash(prompt.screenshot)
        opening = self._openings.get(key) or self._keep(self._open(prompt, key[1]))
        self._openings[key] = opening
        context = Context(opening, (*self._plain.encode(prompt.text).ids, *self._closing))
        limit = self._model.config.get_text_config().max_position_embeddings
        if len(context) >= limit:
            raise ConfigError(
                f"a prompt has {len(context)} tokens, and the model reads at most {limit}; "
                "lower tree_characters or history"
            )
        return context

    def _keep(self, opening: Opening) -> Opening:
        self._recent.append(opening)
        self._recent_bytes += opening.embeddings.nbytes
        while self._recent_bytes > _RECENT_BYTES:
            self._recent_bytes -= self._recent.popleft().embeddings.nbytes
        return opening

    @torch.no_grad()
    def _open(self, prompt: Prompt, frame: bytes) -> Opening:
        messages = [self._message("system", prompt.system)] if prompt.system else []
        messages.append(self._message("user", _SLOT, with_image=bool(frame)))
        text = self._render(messages).partition(_SLOT)[0]
        images = {}
        if prompt.screenshot is not None:
            images["images"] = [Image.fromarray(prompt.screenshot)]
        inputs = self._processor(
            text=[text], **images, add_special_tokens=False, return_tensors="pt"
        ).to(self._model.device)
        tokens = inputs["input_ids"][0]
        embeddings = self._model.get_input_embeddings()(tokens)[:, None]
        positions, shared = torch.arange(len(tokens))[:, None], len(tokens)
        if frame:
            is_image = tokens == self._model.config.image_token_id
            shared = int(is_image.nonzero()[0])
            features = self._features(inputs).to(embeddings.dtype)
            embeddings = torch.nn.functional.pad(embeddings, (0, 0, 0, features.size(1) - 1))
            embeddings[is_image] = features
            if (grid := inputs.get("image_grid_thw")) is not None:
                rope, _ = self._model.model.get_rope_index(tokens[None], is_image[None].int(), grid)
                positions = rope[:, 0].T.cpu()
        kept = embeddings[shared:].to("cpu", copy=True)
        return Opening(tuple(tokens.tolist()), kept, positions, frame, shared)

    def _features(self, inputs: Any) -> torch.Tensor:
        names = ("pixel_values", "pixel_attention_mask", "image_grid_thw")
        pixels = {name: inputs[name] for name in names if name in inputs}
        seen = self._model.model.get_image_features(**pixels)
        levels = seen.pooler_output, *getattr(seen, "deepstack_features", ())
        return torch.stack([torch.cat(list(level)) for level in levels], 1)

    def _message(self, role: str, text: str, *, with_image: bool = False) -> dict[str, Any]:
        if self._processor is self.tokenizer:
            return {"role": role, "content": text}
        image = [{"type": "image"}] if with_image else []
        return {"role": role, "content": [*image, {"type": "text", "text": text}]}

    def _render(self, messages: list[dict[str, Any]], **options: bool) -> str:
        return str(self._processor.apply_chat_template(messages, tokenize=False, **options))
