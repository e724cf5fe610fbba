"""A run as a web page that needs no server and no network."""

from gui_gym.runs.viewer.page import episode_html, write_report

__all__ = ["episode_html", "write_report"]
