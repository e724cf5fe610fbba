"""Runs in LibreOffice's own Python, which has `uno` but nothing of gui-gym."""
