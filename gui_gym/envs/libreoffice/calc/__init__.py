"""`gui/LibreOffice-calc-v0`: seeded tasks on generated workbooks."""

from gui_gym.config import require_extra
from gui_gym.envs.task import Suite


def suite() -> Suite:
    """Return every Calc template."""
    require_extra("office", "openpyxl", "lxml", "pypdf", "pypdfium2")
    from gui_gym.envs.libreoffice.calc.templates import TEMPLATES

    return Suite(TEMPLATES)
