"""Tasks that run in the local browser."""
