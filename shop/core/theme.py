"""The owner's colour, as a stylesheet in which text stays readable whatever the colour is."""

Rgb = tuple[int, ...]

WHITE: Rgb = (255, 255, 255)
BLACK: Rgb = (0, 0, 0)
#: The darkest surface that coloured text is set on.
TINT: Rgb = (0xF1, 0xEE, 0xE7)
#: WCAG 2, level AA, for body text.
READABLE = 4.5


def stylesheet(colour: str) -> str:
    """For six hex digits."""
    return ":root{{--accent:{accent};--on-accent:{on_accent};--accent-ink:{ink};}}".format_map(
        palette(colour)
    )


def palette(colour: str) -> dict[str, str]:
    """The colour, that of text on it, and that of text in it."""
    accent = tuple(bytes.fromhex(colour))
    on_accent = max(WHITE, BLACK, key=lambda text: contrast(text, accent))
    ink = accent
    while contrast(ink, TINT) < READABLE:
        ink = tuple(channel * 19 // 20 for channel in ink)
    colours = {"accent": accent, "on_accent": on_accent, "ink": ink}
    return {name: f"#{bytes(rgb).hex()}" for name, rgb in colours.items()}


def contrast(one: Rgb, other: Rgb) -> float:
    dark, light = sorted([_luminance(one), _luminance(other)])
    return (light + 0.05) / (dark + 0.05)


def _luminance(colour: Rgb) -> float:
    shares = [channel / 255 for channel in colour]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
