"""`gui/Web-{shop,mail,admin,calendar}-v0`: our own seeded sites, served from Python."""
