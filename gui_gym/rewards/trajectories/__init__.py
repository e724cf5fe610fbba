"""Judging a whole episode by its screenshots, for tasks whose state no program can read."""
