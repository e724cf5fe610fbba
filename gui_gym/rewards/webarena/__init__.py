"""WebArena's checks of an answer, an address and the content of pages."""
