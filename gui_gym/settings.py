"""Settings of this machine, from `GUI_GYM_*` variables or a `.env` file."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gui_gym.errors import ConfigError


class Settings(BaseSettings):
    """Each field can also be given as a keyword argument of `gym.make`."""

    model_config = SettingsConfigDict(
        env_prefix="GUI_GYM_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        coerce_numbers_to_str=True,
        frozen=True,
    )

    timeout: float = Field(30, gt=0, allow_inf_nan=False)
    """Seconds that a backend may take to answer before it counts as broken."""

    browser: str | None = None
    """The browser program. By default, the fastest one installed."""

    envs_per_browser: int = Field(8, ge=1)
    """How many envs of one process share a browser."""

    isolation: Literal["auto", "bubblewrap", "landlock", "none"] = "auto"
    """How the local desktop is confined. "auto" takes the first that works, and never "none".

    "none" also turns Chromium's sandbox off.
    """

    spares: int = Field(2, ge=0)
    """How many announced desktops an env may hold ready."""

    ray: str | None = None
    """The address of a Ray cluster to play on, or "auto" for the one that this machine is in."""

    ray_cpus: float = Field(0.25, ge=0, le=1)
    """The share of a CPU that each env reserves there."""

    server: str | None = None
    """The address of a `gui-gym serve` to play on, such as "127.0.0.1:8770"."""

    token: SecretStr | None = None
    """That server's token."""

    url: str | None = None
    """The server of one VM, such as "http://127.0.0.1:5000"."""

    qmp: str | None = None
    """That VM's QEMU monitor, as "host:port" or a socket's path, to restore a snapshot with."""

    snapshot: str | None = None
    """The name of that snapshot, or of an emulator's. By default, "gui-gym"."""

    reset_command: str | None = None
    """A shell command of this machine that restores that VM, in place of a snapshot."""

    serial: str | None = None
    """One Android device, as `adb devices` names it. By default, the only one."""

    avd: str | None = None
    """An Android virtual device to start and stop, in place of `serial`."""

    adb: str | None = None
    """That device's adb server, as "host:port". By default, this user's own."""

    console: str | None = None
    """That emulator's console, as "host:port". By default it follows from the serial."""

    console_token: str | None = Field(None, repr=False)
    """The console's token. By default, this user's own."""

    allow_erase: bool = False
    """Whether a task's set-up may erase data on a physical phone."""

    uiautomator2: bool | None = None
    """Whether to run uiautomator2's server. By default not on a phone, whose network it obeys."""

    machines: Path | None = None
    """A file that lists several VMs or devices, in place of `url` or `serial`."""

    reset_timeout: float = Field(600, gt=0, allow_inf_nan=False)
    """Seconds that a VM or an emulator may take to start or be restored, and to answer."""

    quiet: float | None = Field(None, ge=0, le=10)
    """Seconds for which a screen must stand still: 0.3 on Windows, 0.25 on Android, else 0.1."""

    clean_desktop: bool = False
    """Whether to turn a VM's toasts and pop-ups off. `info["backend"]` then says so."""

    site_reset_command: str | None = None
    """A shell command that resets your own web site before each episode on it."""

    more_origins: str = ""
    """Origins that WebArena and web-automator tasks may reach besides their own, with commas."""

    auth_file: Path | None = None
    """The Playwright auth file for web-automator tasks that ask for a login."""

    webarena_gitlab: str | None = None
    webarena_map: str | None = None
    webarena_reddit: str | None = None
    webarena_shopping: str | None = None
    webarena_shopping_admin: str | None = None
    webarena_wikipedia: str | None = None
    """The addresses of the user's copies of WebArena's sites."""

    webarena_auth: Path = Path(".auth")
    """The folder of the auth files that WebArena's tasks name."""

    webarena_shop_login: SecretStr = SecretStr("admin:admin1234")
    """For the shop's admin API, which some checks ask. The default is that of WebArena's image."""

    webarena_reset_command: str | None = None
    """A shell command that resets the site `{site}`, or all of them, before each episode."""


def load_settings(**overrides: object) -> Settings:
    """Read the settings, with `overrides` taking precedence."""
    try:
        return Settings(**overrides)  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise ConfigError(
            f"{name} (GUI_GYM_{name.upper()}) is {problem['input']!r}: {problem['msg']}"
        ) from None
    except (OSError, UnicodeDecodeError) as error:
        raise ConfigError(f"cannot read the file .env, which must be UTF-8 text: {error}") from None
