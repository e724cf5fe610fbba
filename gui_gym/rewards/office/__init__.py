"""Typed readers of spreadsheets, documents, slides and pictures that an agent has written.

Import them from `workbook`, `document`, `deck`, `pdf` and `picture`. Each takes a path or bytes,
and raises `files.UnreadableError` for a file that is missing, corrupt or past a limit.
"""
