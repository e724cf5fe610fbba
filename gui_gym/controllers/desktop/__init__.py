"""LibreOffice or a text editor on a private X server, with its clock stepped by hand."""

from gui_gym.controllers.desktop.application import Application, application_for
from gui_gym.controllers.desktop.controller import DesktopController
from gui_gym.controllers.desktop.isolation import describe_isolation
from gui_gym.controllers.desktop.programs import PACKAGES

__all__ = ["PACKAGES", "Application", "DesktopController", "application_for", "describe_isolation"]
