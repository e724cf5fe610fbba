"""`gui/Web-mail-v0`: a mail client."""
