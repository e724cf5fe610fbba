"""Typed readers of spreadsheets, documents and slides, for files that an agent has written.

Import them from `workbook`, `document` and `deck`. Each takes a path or bytes, and raises
`files.UnreadableError` for a file that is missing, corrupt or past a limit.
"""
