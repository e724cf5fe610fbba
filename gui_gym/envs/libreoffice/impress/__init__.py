"""`gui/LibreOffice-impress-v0`: our own seeded tasks in LibreOffice Impress."""

from gui_gym.config import require_extra
from gui_gym.envs.task import Suite


def suite() -> Suite:
    """Play all Impress tasks. The seed picks one, with its document and wording."""
    require_extra("office", "pptx")
    from gui_gym.envs.libreoffice.impress.templates import TEMPLATES

    return Suite(TEMPLATES)
