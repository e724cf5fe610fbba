"""Modules that run in the guest, on Python 3.8 or later and its standard library alone."""
