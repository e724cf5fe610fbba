"""Every error that gui-gym raises on purpose."""


class GuiGymError(Exception):
    """The base of all errors below."""


class ActionError(GuiGymError, ValueError):
    """An action was refused. The env reports this in `last_error` and goes on."""


class ApplicationLostError(GuiGymError):
    """The agent closed or hung the application. The env scores this as a failure."""


class BackendError(GuiGymError):
    """The browser, desktop or device broke. The episode has no score; `reset` recovers."""


class ServiceError(BackendError):
    """A model endpoint, a download or a check did not answer. It is never the agent's fault."""


class SetupError(GuiGymError):
    """Something that the backend needs is missing. The message names the fix."""


class MissingExtraError(SetupError):
    """An optional part of gui-gym has not been installed."""


class ConfigError(GuiGymError, ValueError):
    """An argument, setting or file holds a value that cannot be used."""


class TaskError(GuiGymError):
    """A task breaks the rules of reward, so its scores would be wrong."""
