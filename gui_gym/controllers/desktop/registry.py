"""LibreOffice's settings: nothing pops up or corrects the agent, and no code can be run."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

_NAMESPACE = "http://openoffice.org/2001/registry"
_SIDEBAR = 10336
_AUTOCORRECTIONS = (
    *("UseReplacementTable", "TwoCapitalsAtStart", "CapitalAtStartSentence", "SetInetAttribute"),
    *("ChangeUnderlineWeight", "ChangeOrdinalNumber", "ChangeDash", "AddNonBreakingSpace"),
    *("TransliterateRTL", "ChangeAngleQuotes", "CorrectAccidentalCapsLock"),
    *("ReplaceSingleQuote", "ReplaceDoubleQuote"),
)
_DISABLED_COMMANDS = (
    *("BasicIDEAppear", "RunMacro", "MacroDialog", "MacroOrganizer", "ScriptOrganizer"),
    *("MacroRecorder", "DevelopmentToolsDockingWindow", "OpenXMLFilterSettings", "SafeMode"),
)
_LINKS_THAT_RUN_CODE = (
    *("sfx2.SfxMacroLoader", "ScriptProtocolHandler"),
    *("framework.ServiceHandler", "framework.jobs.JobDispatch"),
)


def _off(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, False)


_MARKS = {"+": {"oor:op": "fuse"}, "-": {"oor:op": "remove"}, "!": {"oor:finalized": "true"}}
"""What a name's first character does: add to a set, take from it, or lock."""

_SETTINGS: dict[str, Any] = {
    "Setup": {
        "Office": {"ooSetupInstCompleted": True},
        "Product": {"ooSetupLastVersion": "99.0"},
    },
    "Office.Common": {
        "AutoCorrect": _off(*_AUTOCORRECTIONS),
        "Font": {"View": _off("ShowFontBoxWYSIWYG")},
        "Help": _off("Tip"),
        "History": {"PickListSize": 0, **_off("RecentDocsThumbnail")},
        "Misc": _off("UseLocking", "ShowTipOfTheDay", "FirstRun", "CrashReport"),
        "Save": {"Document": _off("WarnAlienFormat", "GenerateThumbnail", "CreateBackup")},
        "Security": {"Scripting": {"!DisableMacrosExecution": True, "!MacroSecurityLevel": 3}},
        "VCL": _off("AnimationsEnabled"),
    },
    "Office.Commands": {
        "Execute": {"!Disabled": {f"+{name}": {"Command": name} for name in _DISABLED_COMMANDS}}
    },
    "Office.ExtensionManager": {"ExtensionSecurity": {"!DisableExtensionInstallation": True}},
    "Office.Java": {"VirtualMachine": _off("!Enable")},
    "Office.Jobs": {
        "Jobs": {"+gui-gym": {"Service": "gui_gym.Job"}},
        "Events": {"+OnStartApp": {"JobList": {"+gui-gym": {}}}},
    },
    "Office.Linguistic": {
        "SpellChecking": _off("IsSpellAuto"),
        "GrammarChecking": _off("IsAutoCheck"),
    },
    "Office.Paths": {"Paths": {"Work": {"WritePath": "$(home)/Documents"}}},
    "Office.ProtocolHandler": {
        "!HandlerSet": {f"-com.sun.star.comp.{name}": {} for name in _LINKS_THAT_RUN_CODE}
    },
    "Office.Recovery": {"RecoveryInfo": _off("Enabled"), "AutoSave": _off("Enabled")},
    # A page's shadow gets darker each time that Writer paints over it.
    "Office.UI": {"ColorScheme": {"ColorSchemes": {"+LibreOffice": {"Shadow": _off("IsVisible")}}}},
    "Office.UI.Infobar": {
        "Enabled": _off("Donate", "GetInvolved", "WhatsNew", "HyphenationMissing")
    },
    # Even folded, the sidebar builds all its panels: an eighth of the time to start.
    "Office.Views": {
        "Windows": {f"+{name}/{_SIDEBAR}": _off("Visible") for name in ("scalc", "swriter")}
    },
    "Office.Calc": {"Input": _off("AutoInput")},
    "Office.Impress": {"Misc": {"NewDoc": _off("AutoPilot")}},
    "Office.Writer": {
        "AutoFunction": {"Format": {"ByInput": _off("Enable")}, "Completion": _off("Enable")}
    },
}


def registry_layer() -> bytes:
    """Return the settings as an .xcd file."""
    root = Element("oor:data", {"xmlns:oor": _NAMESPACE})
    for component, settings in _SETTINGS.items():
        package, _, name = f"org.openoffice.{component}".rpartition(".")
        names = {"oor:package": package, "oor:name": name}
        _add(SubElement(root, "oor:component-data", names), settings)
    return tostring(root)


def _add(parent: Element, settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        attributes = {"oor:name": key.lstrip("".join(_MARKS)), **_MARKS.get(key[0], {})}
        if isinstance(value, dict):
            _add(SubElement(parent, "node", attributes), value)
        else:
            text = str(value).lower() if isinstance(value, bool) else str(value)
            SubElement(SubElement(parent, "prop", attributes), "value").text = text
