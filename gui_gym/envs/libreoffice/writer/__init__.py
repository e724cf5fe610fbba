"""`gui/LibreOffice-writer-v0`: our own seeded tasks in LibreOffice Writer."""

from gui_gym.config import require_extra
from gui_gym.envs.task import Suite


def suite() -> Suite:
    """Play all Writer tasks. The seed picks one, with its document and wording."""
    require_extra("office", "docx", "pypdf", "pypdfium2")
    from gui_gym.envs.libreoffice.writer.templates import TEMPLATES

    return Suite(TEMPLATES)
