"""Milestones, guards, evaluators and the shaping that turns them into rewards."""

from gui_gym.rewards.answers import answer_matches
from gui_gym.rewards.metrics import compare_table
from gui_gym.rewards.milestones import Guard, Milestone, State
from gui_gym.rewards.shaping import Dense, Potential, Shaping, Step, rewards_of, sparse

__all__ = [
    "Dense",
    "Guard",
    "Milestone",
    "Potential",
    "Shaping",
    "State",
    "Step",
    "answer_matches",
    "compare_table",
    "rewards_of",
    "sparse",
]
