"""Milestones, guards and reference solutions for the multi-step pages."""

from gui_gym.envs.web.miniwob.guides import fields
from gui_gym.envs.web.miniwob.guides.guide import GUIDES, Problem

__all__ = ["GUIDES", "Problem", "fields"]
