"""Scripts that are sent to a VM with each call, so that nothing is installed there.

They run on its Python 3.10 and import nothing of gui-gym. `screen` runs after `x11` or `win32`.
"""

import functools
from importlib import resources


@functools.cache
def sources_of(*names: str) -> tuple[str, ...]:
    """Return the text of these scripts."""
    folder = resources.files(__name__)
    return tuple(folder.joinpath(f"{name}.py").read_text("utf-8") for name in names)
