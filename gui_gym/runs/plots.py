"""Figures that need no window and no `pyplot`."""

import io

from gui_gym.config import require_extra

require_extra("notebook", "matplotlib")

from matplotlib.figure import Figure  # noqa: E402


class Plot(Figure):
    """A figure that shows itself in Jupyter."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()
