"""Tasks in real LibreOffice, on the local desktop."""
