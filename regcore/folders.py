"""Where app.py, the pages and the samples are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_FROM_WHEEL = _PACKAGE / "_app"

# A wheel carries them inside the package; a checkout keeps them beside it.
APP_FOLDER = _FROM_WHEEL if _FROM_WHEEL.is_dir() else _PACKAGE.parent
