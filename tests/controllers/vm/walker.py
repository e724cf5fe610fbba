"""Prints the desktop's AT-SPI tree in OSWorld's dialect. It runs on the system's Python."""

import sys
from xml.etree import ElementTree

import pyatspi

BASE = "https://accessibility.ubuntu.example.org/ns"
MOST_CHILDREN = 1024


def node_of(accessible):
    role = accessible.getRoleName().replace(" ", "-") or "unknown"
    node = ElementTree.Element(role, name=accessible.name or "")
    states = [pyatspi.stateToString(each) for each in accessible.getState().getStates()]
    for state in states:
        node.set(f"{{{BASE}/state}}{state.replace(' ', '_').replace('-', '_')}", "true")
    if "showing" in states and "visible" in states:
        x, y, width, height = accessible.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
        node.set(f"{{{BASE}/component}}screencoord", f"({x}, {y})")
        node.set(f"{{{BASE}/component}}size", f"({width}, {height})")
    elif role not in ("desktop-frame", "application"):
        return node
    if "Text" in accessible.get_interfaces():
        node.text = accessible.queryText().getText(0, -1).replace("\ufffc", "")
    # A sheet has millions of children, and is left empty.
    if accessible.childCount <= MOST_CHILDREN:
        node.extend(node_of(child) for child in accessible if child is not None)
    return node


sys.stdout.buffer.write(ElementTree.tostring(node_of(pyatspi.Registry.getDesktop(0)), "utf-8"))
