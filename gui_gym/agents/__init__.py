"""Prompts, and policies that choose actions."""
