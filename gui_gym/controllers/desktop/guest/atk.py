"""GTK's accessibility functions, called in the process that they describe."""

import ctypes
import functools
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any

Rectangle = tuple[int, int, int, int]
GTK = ctypes.PyDLL("libgtk-3.so.0")


class _List(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("next", c_void_p))


def _function(name: str, returns: Any, *arguments: Any) -> Any:
    function = GTK[name]
    function.restype, function.argtypes = returns, arguments
    return function


release = _function("g_object_unref", None, c_void_p)
role_of = _function("atk_object_get_role", c_int, c_void_p)
role_name = _function("atk_role_get_name", c_char_p, c_int)
child_count = _function("atk_object_get_n_accessible_children", c_int, c_void_p)
child = _function("atk_object_ref_accessible_child", c_void_p, c_void_p, c_int)
cell = _function("atk_table_ref_at", c_void_p, c_void_p, c_int, c_int)
row_count = _function("atk_table_get_n_rows", c_int, c_void_p)
column_count = _function("atk_table_get_n_columns", c_int, c_void_p)
states_of = _function("atk_object_ref_state_set", c_void_p, c_void_p)
has_state = _function("atk_state_set_contains_state", c_int, c_void_p, c_int)
state_named = _function("atk_state_type_for_name", c_int, c_char_p)
accessible_of = _function("gtk_widget_get_accessible", c_void_p, c_void_p)
is_mapped = _function("gtk_widget_get_mapped", c_int, c_void_p)
content_of = _function("gtk_bin_get_child", c_void_p, c_void_p)
_gdk_window = _function("gtk_widget_get_window", c_void_p, c_void_p)
x_window = _function("gdk_x11_window_get_xid", ctypes.c_ulong, c_void_p)
_name = _function("atk_object_get_name", c_char_p, c_void_p)
_description = _function("atk_object_get_description", c_char_p, c_void_p)
_extents = _function("atk_component_get_extents", None, *[c_void_p] * 5, c_int)
_text = _function("atk_text_get_text", c_void_p, c_void_p, c_int, c_int)
_text_length = _function("atk_text_get_character_count", c_int, c_void_p)
_relations = _function("atk_object_ref_relation_set", c_void_p, c_void_p)
_relation = _function("atk_relation_set_get_relation_by_type", c_void_p, c_void_p, c_int)
_targets = _function("atk_relation_get_target", ctypes.POINTER(ctypes.POINTER(c_void_p)), c_void_p)
_is_a = _function("g_type_check_instance_is_a", c_int, c_void_p, c_size_t)
_free = _function("g_free", None, c_void_p)
_toplevels = _function("gtk_window_list_toplevels", c_void_p)
_free_list = _function("g_list_free", None, c_void_p)
_TEXT = _function("atk_text_get_type", c_size_t)()
_type_named = _function("g_type_from_name", c_size_t, c_char_p)
_widget_of = _function("gtk_accessible_get_widget", c_void_p, c_void_p)
_visible_paths = _function("gtk_tree_view_get_visible_range", c_int, *[c_void_p] * 3)
_model_of = _function("gtk_tree_view_get_model", c_void_p, c_void_p)
_model_length = _function("gtk_tree_model_iter_n_children", c_int, c_void_p, c_void_p)
_indices = _function("gtk_tree_path_get_indices", ctypes.POINTER(c_int), c_void_p)
_free_path = _function("gtk_tree_path_free", None, c_void_p)
_builder_id = _function("gtk_buildable_get_name", c_char_p, c_void_p)
_widgets_in = _function("gtk_container_get_children", c_void_p, c_void_p)
_parent_widget = _function("gtk_widget_get_parent", c_void_p, c_void_p)
_origin = _function("gdk_window_get_origin", c_int, *[c_void_p] * 3)
_translate = _function(
    "gtk_widget_translate_coordinates", c_int, c_void_p, c_void_p, c_int, c_int, c_void_p, c_void_p
)
_width = _function("gtk_widget_get_allocated_width", c_int, c_void_p)
_height = _function("gtk_widget_get_allocated_height", c_int, c_void_p)
_renderers = _function("gtk_cell_layout_get_cells", c_void_p, c_void_p)
_LABELLED_BY, _ON_SCREEN, _IN_PARENT = 4, 0, 2
_NUMBERS = x, y, width, height = c_int(), c_int(), c_int(), c_int()
_NUMBER_ADDRESSES = tuple(map(ctypes.addressof, _NUMBERS))


def toplevels() -> list[tuple[int, int]]:
    """Return each window that is on the screen, menus too, and its X window."""
    windows = _items(_toplevels())
    return [(each, x_window(_gdk_window(each))) for each in windows if is_mapped(each)]


def is_a(instance: int, type_name: bytes) -> bool:
    """Whether a node or a widget is of a GObject type."""
    return bool(_is_a(instance, _type_named(type_name)))


@functools.cache
def _office_type() -> int:
    return int(_type_named(b"OOoAtkObj"))


def is_office(node: int) -> bool:
    """Whether LibreOffice draws this node itself, and not GTK."""
    return bool(_is_a(node, _office_type()))


def box_on_screen(node: int) -> Rectangle:
    """Return the x, y, width and height. For GTK's nodes, this asks the X server."""
    _extents(node, *_NUMBER_ADDRESSES, _ON_SCREEN)
    return x.value, y.value, width.value, height.value


def origin_of(window: int) -> tuple[int, int]:
    """Return where a window's content begins on the screen."""
    _origin(_gdk_window(window), *_NUMBER_ADDRESSES[:2])
    return x.value, y.value


def box_of_widget(node: int, window: int, origin: tuple[int, int]) -> Rectangle:
    """Return what `box_on_screen` would, without the X server if the node is a plain widget."""
    widget = _widget_of(node) if is_a(node, b"GtkWidgetAccessible") else window
    if widget == window or not _translate(widget, window, 0, 0, *_NUMBER_ADDRESSES[:2]):
        return box_on_screen(node)
    return origin[0] + x.value, origin[1] + y.value, _width(widget), _height(widget)


def box_in_parent(node: int) -> Rectangle:
    """Return the box of one of LibreOffice's own nodes, measured from its parent's corner."""
    _extents(node, *_NUMBER_ADDRESSES, _IN_PARENT)
    return x.value, y.value, width.value, height.value


def rows_in_sight(table: int) -> range:
    """Return the rows of a GTK list that its scroll position shows."""
    first, last = c_void_p(), c_void_p()
    if not _visible_paths(_widget_of(table), ctypes.byref(first), ctypes.byref(last)):
        return range(0)
    # A path counts only the top level, so with a branch open all rows are tried.
    is_flat = _model_length(_model_of(_widget_of(table)), None) == row_count(table)
    rows = range(_indices(first)[0], _indices(last)[0] + 1) if is_flat else range(row_count(table))
    _free_path(first)
    _free_path(last)
    return rows


def name_of(node: int) -> str:
    """Return the node's own name."""
    return (_name(node) or b"").decode(errors="replace")


def label_of(node: int) -> str:
    """Return the name of the node's label."""
    relations = _relations(node)
    relation = _relation(relations, _LABELLED_BY)
    targets = _targets(relation)[0] if relation else None
    label = name_of(targets[0]) if targets and targets[0] else ""
    release(relations)
    return label


def description_of(node: int) -> str:
    """Return the node's description, or else its tooltip."""
    return (_description(node) or b"").decode(errors="replace")


def text_of(node: int, most: int) -> str:
    """Return the start of the node's text, if it has any."""
    return _take(_text(node, 0, min(_text_length(node), most))) if _is_a(node, _TEXT) else ""


def combo_box_behind(node: int) -> int | None:
    """LibreOffice hides GTK's combo box, and its label, behind an entry and a toggle button."""
    widget = _widget_of(node)
    if _builder_id(widget) not in (b"entry", b"button"):
        return None
    siblings = _items(_widgets_in(_parent_widget(widget)))
    return next((accessible_of(each) for each in siblings if is_a(each, b"GtkComboBox")), None)


def choice_of(button: int) -> str | None:
    """Return what such a toggle button shows, or `None` if it is a mere arrow."""
    parts = _items(_widgets_in(content_of(_widget_of(button))))
    for view in (part for part in parts if is_a(part, b"GtkCellView")):
        for renderer in _items(_renderers(view)):
            if is_a(renderer, b"GtkCellRendererText"):
                text = c_void_p()
                GTK.g_object_get(c_void_p(renderer), b"text", ctypes.byref(text), None)
                return _take(text.value)
    return None


def _take(text: int | None) -> str:
    content = ctypes.string_at(text) if text else b""
    _free(text)
    return content.decode(errors="replace")


def _items(first: int | None) -> list[int]:
    link, items = first, []
    while link:
        entry = _List.from_address(link)
        items.append(entry.data)
        link = entry.next
    _free_list(first)
    return items
