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
from gui_gym.training.tasks import Source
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


OWN_SYNTAX = {"dialect": "gui-gym", "tree": True, "optional_arguments": False}
"""Overrides that make qwen.yaml click on elements, as a random model must to get anywhere."""


def action_length(steps):
    return len(steps[-1].action)


def trainer_for(name, folder, envs=(), **overrides):
    """A trainer whose adapter is not zero, so that it has a part in every result."""
    fixed = {"device": "cpu", "dtype": "float32", "output_dir": folder, "verbs": ["click"]}
    config = load_config(name, fixed | overrides)
    model, processor = load_model(config)
    trainer = GuiGRPOTrainer(model, processor, config, envs, [Source("gui/Task-v0")])
    for weight_name, weight in model.named_parameters():
        if "lora_B" in weight_name:
            torch.nn.init.normal_(weight, std=0.01)
    trainer.current_gradient_accumulation_steps = 1
    return trainer


def learn(trainer, episodes):
    """Return the gradient of episodes that the current weights played."""
    weighing = trainer.weigh(episodes)
    trainer.learn(weighing.rows(episodes), weighing.divisor)
    return take_gradient(trainer.model)


class Recorder(Sampler):
    """Keeps each sample's prompt, as it was before encoding."""

    def __init__(self, trainer):
        super().__init__(trainer.policy, trainer.temperature)
        self.language, self.prompts = trainer.policy.language, {}

    def act(self, turns):
        replies = super().act(turns)
        for turn, reply in zip(turns, replies, strict=True):
            self.prompts[id(reply.sample)] = self.language.prompt(turn)
        return replies


def play_group(trainer, envs):
    """Return a group's episodes, and the samples and prompts of all their steps."""
    agent = Recorder(trainer)
    played = play(envs, agent, [Job(0, attempt=n) for n in range(len(envs))])
    episodes = sorted(played, key=lambda each: each.job.attempt)
    samples = [reply.sample for episode in episodes for reply in episode.replies]
    return episodes, samples, [agent.prompts[id(sample)] for sample in samples]


def drawn(samples):
    """The log-probabilities that the sampler noted, choice after choice."""
    return torch.tensor([each.log_probability for sample in samples for each in sample.choices])


def stock_scores(trainer, samples, prompts, *, masked=True):
    """Score whole padded rows from the processor's own tokens and pixels, as stock TRL does."""
    processor, sees = trainer.processing_class, prompts[0].screenshot is not None
    images = {"images": [[Image.fromarray(it.screenshot)] for it in prompts]} if sees else {}

    def said(role, text, *before):
        parts = [*before, {"type": "text", "text": text}]
        return {"role": role, "content": parts if sees else text}

    chats = [
        [said("system", it.system), said("user", it.text, {"type": "image"})] for it in prompts
    ]
    texts = processor.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
    asked = processor(text=texts, **images, padding=True, padding_side="left", return_tensors="pt")
    replies = pad_sequence([torch.tensor(sample.tokens) for sample in samples], batch_first=True)
    is_reply = torch.arange(replies.size(1)) < torch.tensor([[len(s.tokens)] for s in samples])
    choices = [(row, choice) for row, sample in enumerate(samples) for choice in sample.choices]
    support = None
    if masked:
        support = torch.full((*replies.shape, max(len(it.allowed) for _, it in choices)), -1)
        support[:, :, 0] = replies
        for row, choice in choices:
            support[row, choice.place, : len(choice.allowed)] = torch.from_numpy(choice.allowed)
    device = trainer.model.device
    scores, _, _ = GRPOTrainer._get_per_token_logps_and_entropies(
        trainer,
        trainer.model,
        torch.cat([asked["input_ids"], replies], 1).to(device),
        torch.cat([asked["attention_mask"], is_reply.long()], 1).to(device),
        replies.size(1),
        **images,
        sampling_mask=support.to(device) if masked else None,
    )
    return scores[[row for row, _ in choices], [choice.place for _, choice in choices]]


def take_gradient(model):
    gradient = torch.cat([w.grad.flatten() for w in model.parameters() if w.requires_grad])
    model.zero_grad()
    return gradient
