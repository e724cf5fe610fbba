"""`gui/Web-calendar-v0`: a calendar."""
