"""Colours that stay legible on any palette, the light and dark schemes, and spacing."""

from enum import Enum, auto
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

TIGHT = 4  # Between a thing and its caption.
GAP = 8  # Between neighbours.
PAD = 12  # Inside a pane or a strip.
MARGIN = 20  # Inside a dialog, and between its sections.
RADIUS = 6
ICON_SIZE = 18

Scheme = Literal["system", "light", "dark"]
_Role = QPalette.ColorRole


class Tone(Enum):
    NEUTRAL = auto()
    ACCENT = auto()
    GOOD = auto()
    WARNING = auto()
    BAD = auto()
    MUTED = auto()


# Each colour is a pair: for light palettes, and for dark ones.
_TONES = {
    Tone.ACCENT: ("#1a5bc4", "#8ab8ff"),
    Tone.GOOD: ("#146c36", "#6fd394"),
    Tone.WARNING: ("#8a5200", "#f2be5c"),
    Tone.BAD: ("#b3261e", "#ff9b93"),
}
_WASHES = {Tone.WARNING: "#f5b014", Tone.GOOD: "#22b35e", Tone.BAD: "#f0483e"}
_PALETTE = {
    (_Role.Window,): ("#f4f5f7", "#2e3136"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1a1c1f"),
    (_Role.AlternateBase,): ("#f7f8fa", "#222428"),
    (_Role.Button,): ("#f7f8fa", "#3a3e45"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1c1f24", "#e8eaed"),
    (_Role.PlaceholderText,): ("#6b717b", "#9499a2"),
    (_Role.Highlight, _Role.Accent): ("#2468d6", "#2f6bcc"),
    (_Role.HighlightedText, _Role.BrightText): ("#ffffff", "#ffffff"),
    (_Role.Link, _Role.LinkVisited): _TONES[Tone.ACCENT],
}


def is_dark() -> bool:
    return QGuiApplication.palette().color(_Role.Window).lightness() < 128


def colour(tone: Tone) -> QColor:
    """For text and icons, on the window, on a list or on the tone's own tint."""
    if tone in _TONES:
        return QColor(_TONES[tone][is_dark()])
    text = QGuiApplication.palette().color(_Role.WindowText)
    return text if tone is Tone.NEUTRAL else _over_base(text, 0.7)


def tint(tone: Tone) -> QColor:
    """An opaque background that ordinary text can be read on."""
    if tone not in _TONES:
        return _over_base(colour(Tone.NEUTRAL), 0.14 if is_dark() else 0.07)
    if tone in _WASHES:
        return _over_base(QColor(_WASHES[tone]), 0.17)
    return _over_base(colour(tone), 0.16 if is_dark() else 0.11)


def hairline() -> QColor:
    """For dividers and table borders."""
    return _over_base(colour(Tone.NEUTRAL), 0.18)


def scaled(font: QFont, factor: float, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """Sizes are relative, so that the user's own font size is honoured."""
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * factor)
    result.setWeight(weight)
    return result


def set_scheme(scheme: Scheme) -> None:
    wanted = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    # Otherwise a widget with a style sheet keeps the palette that it first had.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    hints = QGuiApplication.styleHints()
    hints.setColorScheme(wanted.get(scheme, Qt.ColorScheme.Unknown))
    QApplication.setPalette(QPalette())
    # A desktop with no theme of its own ignores the request, and has only Fusion's greys.
    unthemed = hints.colorScheme() is Qt.ColorScheme.Unknown
    if unthemed or (scheme != "system" and is_dark() != (scheme == "dark")):
        QApplication.setPalette(_own_palette(is_dark() if scheme == "system" else scheme == "dark"))
        # Fusion outlines a check box in a darker window colour, which a dark window swallows.
        boxes = QPalette(QApplication.palette())
        if is_dark():
            boxes.setColor(_Role.Window, boxes.placeholderText().color())
        QApplication.setPalette(boxes, "QCheckBox")  # type: ignore[arg-type]


def _own_palette(dark: bool) -> QPalette:
    shades = {role: QColor(pair[dark]) for roles, pair in _PALETTE.items() for role in roles}
    palette = QPalette(shades[_Role.Button], shades[_Role.Window])
    for role, shade in shades.items():
        palette.setColor(role, shade)
    faded = _mix(shades[_Role.Text], shades[_Role.Window], 0.42)
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, faded)
    palette.setColor(QPalette.ColorGroup.Disabled, _Role.Base, shades[_Role.Window])
    return palette


def _over_base(top: QColor, share: float) -> QColor:
    return _mix(top, QGuiApplication.palette().color(_Role.Base), share * top.alphaF())


def _mix(top: QColor, bottom: QColor, share: float) -> QColor:
    return QColor(
        round(top.red() * share + bottom.red() * (1 - share)),
        round(top.green() * share + bottom.green() * (1 - share)),
        round(top.blue() * share + bottom.blue() * (1 - share)),
    )
