"""Reading and checking saved results."""

from doctray.ui.reader.reader import Reader
from doctray.ui.reader.review import ReviewDialog

__all__ = ["Reader", "ReviewDialog"]
