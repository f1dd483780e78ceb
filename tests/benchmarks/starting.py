"""Start the real program, and print when it first painted and when its table first did."""

import os
import sys
import time

from doctray.launch import main_gui
from doctray.ui.window.frame import Frame

moments = []


def note_first_paint(frame, event):
    if not moments:
        moments.append(time.time())


def note_filled_table():
    from doctray.ui.window.job_view import JobView

    paint = JobView.paintEvent

    def painted(view, event):
        paint(view, event)
        if view.model().rowCount():
            print([*moments, time.time()], flush=True)
            os._exit(0)

    JobView.paintEvent = painted


if __name__ == "__main__":
    Frame.paintEvent = note_first_paint
    show = Frame.show_at_once
    Frame.show_at_once = lambda frame: (show(frame), note_filled_table())
    sys.argv[1:] = []
    main_gui()
