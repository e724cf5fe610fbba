"""Milestones, guards and reference solutions for the multi-step pages."""

from gui_gym.envs.web.miniwob.guides import browsing, fields, widgets
from gui_gym.envs.web.miniwob.guides.guide import GUIDES, Problem

__all__ = ["GUIDES", "Problem", "browsing", "fields", "widgets"]
