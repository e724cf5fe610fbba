"""Trainers on a small page, and TRL's own scoring of padded rows to compare them with."""

import torch
from PIL import Image
from torch.nn.utils.rnn import pad_sequence
from trl import GRPOTrainer

from gui_gym import Milestone
from gui_gym.runs.rollout import Job, play
from gui_gym.training.config import load_config
from gui_gym.training.models import load_model
from gui_gym.training.policy import Sampler
from gui_gym.training.trainer import GuiGRPOTrainer
from tests.pages import page_task

COLOURS = page_task(
    """<button onclick="seen += 1">Next</button> <button onclick="seen -= 1">Back</button>
    <script>
      var seen = 0, clicks = 0;
      onclick = () => document.body.style.background = `hsl(${++clicks * 70 + seen * 20} 90% 50%)`;
    </script>""",
    milestones=[Milestone(f"page {n}", lambda state, n=n: state.app >= n) for n in (1, 2, 3)],
)
"""Looks different after every click, which only the screenshot shows."""


def action_length(steps):
    return len(steps[-1].action)


def trainer_for(name, folder, envs=(), **overrides):
    """A trainer whose adapter is not zero, so that it has a part in every result."""
    fixed = {"device": "cpu", "dtype": "float32", "output_dir": folder, "verbs": ["click"]}
    config = load_config(name, fixed | overrides)
    model, processor = load_model(config)
    for weight_name, weight in model.named_parameters():
        if "lora_B" in weight_name:
            torch.nn.init.normal_(weight, std=0.01)
    trainer = GuiGRPOTrainer(model, processor, config, envs)
    trainer.current_gradient_accumulation_steps = 1
    return trainer


class Recorder(Sampler):
    """Keeps each sample's prompt, as it was before encoding."""

    def __init__(self, trainer):
        super().__init__(trainer.policy, trainer.temperature)
        self.style, self.prompts = trainer.config, {}

    def act(self, turns):
        replies = super().act(turns)
        for turn, reply in zip(turns, replies, strict=True):
            self.prompts[id(reply.sample)] = self.style.prompt(turn)
        return replies


def play_group(trainer, envs):
    """Return a group's episodes, and the samples and prompts of all their steps."""
    agent = Recorder(trainer)
    episodes = list(play(envs, agent, [Job(0, attempt=n) for n in range(len(envs))]))
    samples = [reply.sample for episode in episodes for reply in episode.replies]
    return episodes, samples, [agent.prompts[id(sample)] for sample in samples]


def drawn(samples):
    """The log-probabilities that the sampler noted."""
    noted = torch.zeros(len(samples), max(len(sample.tokens) for sample in samples))
    for row, sample in enumerate(samples):
        for choice in sample.choices:
            noted[row, choice.place] = choice.log_probability
    return noted


def stock_scores(trainer, samples, prompts):
    """Score whole padded rows from the processor's own tokens and pixels, as stock TRL does."""
    processor = trainer.processing_class
    images = [[Image.fromarray(prompt.screenshot)] for prompt in prompts]
    chats = [
        [
            {"role": "system", "content": [{"type": "text", "text": prompt.system}]},
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt.text}]},
        ]
        for prompt in prompts
    ]
    texts = processor.apply_chat_template(chats, add_generation_prompt=True)
    asked = processor(
        text=texts, images=images, padding=True, padding_side="left", return_tensors="pt"
    )
    replies = pad_sequence([torch.tensor(sample.tokens) for sample in samples], batch_first=True)
    is_reply = torch.arange(replies.size(1)) < torch.tensor([[len(s.tokens)] for s in samples])
    widest = max(len(choice.allowed) for sample in samples for choice in sample.choices)
    support = torch.full((*replies.shape, widest), -1)
    support[:, :, 0] = replies
    for row, sample in enumerate(samples):
        for choice in sample.choices:
            support[row, choice.place, : len(choice.allowed)] = torch.from_numpy(choice.allowed)
    scores, _, _ = GRPOTrainer._get_per_token_logps_and_entropies(
        trainer,
        trainer.model,
        torch.cat([asked["input_ids"], replies], 1),
        torch.cat([asked["attention_mask"], is_reply.long()], 1),
        replies.size(1),
        images=images,
        sampling_mask=support,
    )
    return scores * is_reply


def take_gradient(model):
    gradient = torch.cat([w.grad.flatten() for w in model.parameters() if w.requires_grad])
    model.zero_grad()
    return gradient
