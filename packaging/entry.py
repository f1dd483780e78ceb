"""What both frozen programs run. The program's name says which one it is."""

import multiprocessing
import os
import sys
from pathlib import Path

from doctray import launch


def keep_libraries_to_ourselves() -> None:
    """A viewer or browser that DocTray opens would otherwise load our Qt and OpenSSL."""
    os.environ.pop("LD_LIBRARY_PATH", None)  # The loader has read it already.
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    # Worker processes then find the libraries afresh, as a first start does.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.platform == "linux":
        keep_libraries_to_ourselves()
    if Path(sys.executable).stem == "doctray-gui":
        launch.main_gui()
    else:
        launch.main()
