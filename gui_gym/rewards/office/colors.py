"""Colours as `RRGGBB`, whichever way a file refers to them."""

import colorsys

from gui_gym.rewards.office.package import Node, attribute, find, name_of


class Color(str):
    """`RRGGBB`, in capitals."""

    stored: str
    """The digits as the file has them; empty if it points into a theme or a palette."""

    def __new__(cls, digits: str, stored: str = "") -> "Color":
        color = super().__new__(cls, f"{int(digits[-6:], 16):06X}")
        color.stored = stored
        return color

    @property
    def channels(self) -> tuple[int, ...]:
        """Red, green and blue, from 0 to 255."""
        return tuple(bytes.fromhex(self))

    def lit(self, scale: float, offset: float) -> "Color":
        """Return this colour with its lightness scaled and then shifted."""
        if (scale, offset) == (1, 0):
            return self
        hue, light, saturation = colorsys.rgb_to_hls(*(each / 255 for each in self.channels))
        channels = colorsys.hls_to_rgb(hue, min(max(light * scale + offset, 0), 1), saturation)
        return Color(bytes(round(each * 255) for each in channels).hex(), self.stored)


BLACK, WHITE = Color("000000"), Color("FFFFFF")


def theme_colors(theme: Node | None) -> dict[str, Color]:
    """Return a theme's colours by name, such as `accent1`."""
    scheme = find(theme, "themeElements/clrScheme")
    colors = {
        name_of(slot): attribute(slot, "srgbClr") or attribute(slot, "sysClr", "lastClr")
        for slot in (() if scheme is None else scheme)
    }
    named = {name: Color(digits) for name, digits in colors.items() if digits}
    return {"dk1": BLACK, "lt1": WHITE} | named
