"""Chromium, driven over its DevTools pipe with the page's clock stepped by hand."""

from gui_gym.controllers.browser.controller import BrowserController, UnreachablePageError
from gui_gym.controllers.browser.devices import Device, device_named
from gui_gym.controllers.browser.page import Page
from gui_gym.controllers.browser.reading import ScriptError
from gui_gym.controllers.browser.sites import Folder, Request, Response, Site

__all__ = [
    "BrowserController",
    "Device",
    "Folder",
    "Page",
    "Request",
    "Response",
    "ScriptError",
    "Site",
    "UnreachablePageError",
    "device_named",
]
