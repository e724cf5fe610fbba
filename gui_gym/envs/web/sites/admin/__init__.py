"""`gui/Web-admin-v0`: a shop's back office."""
