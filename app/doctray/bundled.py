"""Where the icons, built-in recipes and sample document are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries them inside the package; a checkout has them beside `app`.
RESOURCES = (
    _PACKAGE / "resources"
    if (_PACKAGE / "resources").is_dir()
    else _PACKAGE.parents[1] / "resources"
)
