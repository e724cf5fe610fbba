"""Finding an app by the name that a person would use. The shell knows only packages."""

from collections.abc import Mapping

_PACKAGE_WORDS = {
    "calculator": ("calculator2",),
    "camera": ("camera2", "googlecamera"),
    "clock": ("deskclock",),
    "drive": ("docs",),
    "files": ("documentsui",),
    "gmail": ("gm",),
    "messages": ("messaging",),
    "phone": ("dialer",),
    "playstore": ("vending",),
}


def packages_named(name: str, launchers: Mapping[str, str]) -> list[str]:
    """Return the packages that a name may mean: itself, or else those that have it as a word."""
    if name in launchers:
        return [name]
    word = "".join(name.casefold().split()).removeprefix("google")
    words = {word, *_PACKAGE_WORDS.get(word, ())}
    parts = {package: package.casefold().split(".") for package in launchers}
    return [each for each in launchers if parts[each][-1] in words] or [
        each for each in launchers if words.intersection(parts[each])
    ]
