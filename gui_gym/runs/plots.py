"""Figures that need no window and no `pyplot`."""

import io

from gui_gym.config import require_extra

require_extra("notebook", "matplotlib")

from matplotlib.axes import Axes  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.ticker import MaxNLocator, PercentFormatter  # noqa: E402


class Plot(Figure):
    """A figure that shows itself in Jupyter."""

    def add_share_axes(self) -> Axes:
        """Add axes that show at least 0% to 100%."""
        axes = self.subplots()
        axes.update_datalim([(0, 0), (0, 1)])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        return axes

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()
