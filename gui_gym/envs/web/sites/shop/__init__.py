"""`gui/Web-shop-v0`: an online shop."""
