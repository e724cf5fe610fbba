"""Backends that show a screen and take input. They know nothing of tasks or rewards."""
