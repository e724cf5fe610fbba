"""Colours as `RRGGBB`, whichever way a file refers to them."""

import colorsys
import math

from gui_gym.rewards.office.package import Node, attribute, find, name_of

_TO_XYZ = (
    (0.412453, 0.357580, 0.180423),
    (0.212671, 0.715160, 0.072169),
    (0.019334, 0.119193, 0.950227),
)
_GAMMA = 2.3


class Color(str):
    """`RRGGBB`, in capitals."""

    stored: str
    """The digits as the file has them; empty if it points into a theme or a palette."""

    def __new__(cls, digits: str, stored: str = "") -> Color:
        if "-" in digits:
            raise ValueError(f"{digits!r} is not a colour")
        color = super().__new__(cls, f"{int(digits[-6:], 16):06X}")
        color.stored = stored
        return color

    @property
    def channels(self) -> tuple[int, ...]:
        """Red, green and blue, from 0 to 255."""
        return tuple(bytes.fromhex(self))

    def lit(self, scale: float, offset: float) -> Color:
        """Return this colour with its lightness scaled and then shifted."""
        if (scale, offset) == (1, 0):
            return self
        hue, light, saturation = colorsys.rgb_to_hls(*(each / 255 for each in self.channels))
        channels = colorsys.hls_to_rgb(hue, min(max(light * scale + offset, 0), 1), saturation)
        return Color(bytes(round(each * 255) for each in channels).hex(), self.stored)

    def mixed(self, tint: float, shade: float) -> Color:
        """Return this colour with white and then black mixed in, as LibreOffice shows it.

        Each argument is the share of the colour that is kept.
        """
        if (tint, shade) == (1, 1):
            return self
        light = ((1 - (1 - (each / 255) ** _GAMMA) * tint) * shade for each in self.channels)
        channels = (int(255 * min(max(each, 0), 1) ** (1 / _GAMMA)) for each in light)
        return Color(bytes(channels).hex(), self.stored)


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


def difference(one: Color, other: Color) -> float:
    """Return the CIEDE2000 difference. About 2 is the least that people notice."""
    (light1, a1, b1), (light2, a2, b2) = _lab(one), _lab(other)
    stretch = 1.5 - _vividness((math.hypot(a1, b1) + math.hypot(a2, b2)) / 2) / 2
    (chroma1, hue1), (chroma2, hue2) = (
        (math.hypot(a * stretch, b), math.degrees(math.atan2(b, a * stretch)) % 360)
        for a, b in ((a1, b1), (a2, b2))
    )
    turn = (hue2 - hue1 + 180) % 360 - 180
    hue = (hue1 + turn / 2) % 360 if chroma1 * chroma2 else hue1 + hue2
    light, chroma = (light1 + light2) / 2 - 50, (chroma1 + chroma2) / 2
    waves = ((-0.17, 1, -30), (0.24, 2, 0), (0.32, 3, 6), (-0.2, 4, -63))
    weight = 1 + sum(size * math.cos(math.radians(n * hue + shift)) for size, n, shift in waves)
    by_light = (light2 - light1) / (1 + 0.015 * light**2 / math.sqrt(20 + light**2))
    by_chroma = (chroma2 - chroma1) / (1 + 0.045 * chroma)
    chord = 2 * math.sqrt(chroma1 * chroma2) * math.sin(math.radians(turn / 2))
    by_hue = chord / (1 + 0.015 * chroma * weight)
    rotation = math.sin(math.radians(60 * math.exp(-(((hue - 275) / 25) ** 2))))
    in_blue = -2 * _vividness(chroma) * rotation * by_chroma * by_hue
    return math.sqrt(by_light**2 + by_chroma**2 + by_hue**2 + in_blue)


def _vividness(chroma: float) -> float:
    return math.sqrt(chroma**7 / (chroma**7 + 25**7))


def _lab(color: Color) -> tuple[float, float, float]:
    shares = (channel / 255 for channel in color.channels)
    linear = [((c + 0.055) / 1.055) ** 2.4 if c > 0.04045 else c / 12.92 for c in shares]
    x, y, z = (
        math.cbrt(share) if share > 0.008856 else 7.787 * share + 16 / 116
        for row in _TO_XYZ
        for share in [sum(w * c for w, c in zip(row, linear, strict=True)) / sum(row)]
    )
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
