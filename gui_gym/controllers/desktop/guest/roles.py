"""What both readers of accessibility trees ask about a node, by its ATK role."""

MOST_CHARACTERS = 2000
MOST_CHILDREN = 1000
STATES = ("checked", "selected", "pressed", "expanded", "focused")
FIELDS = frozenset(("text", "password text", "entry", "spin button", "combo box", "slider"))
"""Named by a label."""

TEXTS = FIELDS | {"paragraph", "heading", "label", "static", "table cell"}
