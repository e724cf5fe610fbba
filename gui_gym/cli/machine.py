"""`gui-gym setup` and `gui-gym doctor`."""

import contextlib
import dataclasses
import json
from typing import Annotated, Any

import gymnasium as gym
import typer

from gui_gym.cli.shared import EnvArguments, console, read_env_arguments
from gui_gym.config import unknown
from gui_gym.controllers.android import AndroidStart
from gui_gym.controllers.machines import has_device, has_vm
from gui_gym.controllers.vm import VmStart
from gui_gym.envs.env import core_of
from gui_gym.envs.registry import matching_ids
from gui_gym.errors import ConfigError, SetupError
from gui_gym.runs.android_doctor import examine_devices
from gui_gym.runs.doctor import Finding, examine
from gui_gym.runs.install import INSTALLERS, UnsupportedSystemError
from gui_gym.runs.vm_doctor import Preparation, examine_vms
from gui_gym.settings import load_settings

_ONE_ID_OF_EACH_LOCAL_BACKEND = ["gui/Web-form-v0", "gui/WAA-notepad-v0", "gui/LibreOffice-calc-v0"]


def setup(
    backend: Annotated[str | None, typer.Argument(help=f"One of: {', '.join(INSTALLERS)}.")] = None,
) -> None:
    """Install the system programs of one backend, or of all."""
    if backend is not None and backend not in INSTALLERS:
        raise ConfigError(unknown("backend", backend, INSTALLERS))
    for name in [backend] if backend else INSTALLERS:
        try:
            INSTALLERS[name]()
            console.print(f"{name}: installed")
        except UnsupportedSystemError as advice:
            if backend:
                raise
            console.print(f"{name}: not installed. {advice}", soft_wrap=True)


def doctor(
    ids: Annotated[
        list[str] | None, typer.Argument(help="By default, VMs and devices, or else local ones.")
    ] = None,
    arguments: EnvArguments = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    snapshot: Annotated[
        bool,
        typer.Option(
            "--snapshot",
            help="Make each VM's or emulator's snapshot if it has none, and prove that it loads.",
        ),
    ] = False,
    install: Annotated[
        list[str] | None, typer.Option(metavar="APP", help="Install this in each VM that lacks it.")
    ] = None,
    sudo_password: Annotated[
        str | None, typer.Option(envvar="GUI_GYM_SUDO_PASSWORD", help="Of a Linux VM's user.")
    ] = None,
) -> None:
    """Probe screenshot, tree, action and scoring. Exits with 1 if one of them fails."""
    preparation = Preparation(install or (), snapshot, sudo_password)
    findings = _examine_all(matching_ids(ids or ()), read_env_arguments(arguments), preparation)
    if as_json:
        print(json.dumps([dataclasses.asdict(finding) for finding in findings], indent=2))
    else:
        for each in findings:
            verdict, style = ("ok", "green") if each.ok else ("FAILED", "red")
            console.print(f"{verdict:7}", style=style, end="")
            console.print(f"{each.id} {each.probe}: {each.detail}", soft_wrap=True)
            if each.fix not in ("", each.detail):
                console.print(f"       {each.fix}", soft_wrap=True)
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)


def _examine_all(
    ids: list[str], arguments: dict[str, Any], preparation: Preparation
) -> list[Finding]:
    """Probe the VMs and devices that are needed, and then the ids."""
    drawn: list[object] = []
    settings = load_settings(**({} if ids else arguments))
    for env_id in ids:
        # `examine` reports what is missing.
        with contextlib.suppress(SetupError), gym.make(env_id, **arguments) as env:
            core = core_of(env)
            settings = core.settings
            drawn += (each.draw(0).start for each in core.templates)
    starts = [start for start in drawn if isinstance(start, VmStart)]
    findings: list[Finding] = []
    if any(isinstance(start, AndroidStart) for start in drawn) if ids else has_device(settings):
        findings += examine_devices(settings, snapshot=preparation.snapshot)
    is_vm_wanted = has_vm(settings) and (starts or not ids)
    if is_vm_wanted or preparation.install or (preparation.snapshot and not findings):
        needed = [name for start in starts for name in start.applications]
        findings += examine_vms(settings, needed, preparation)
    if all(finding.ok for finding in findings):
        for env_id in ids if ids or findings else _ONE_ID_OF_EACH_LOCAL_BACKEND:
            findings += examine(env_id, **arguments)
    return findings
