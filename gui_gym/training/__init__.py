"""GRPO on TRL, one sample for each step of an episode."""
