# PyInstaller's recipe for Linux, Windows and macOS. build.py runs it.
import sys

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

sys.path.insert(0, SPECPATH)

import licences
import trimming
from file_types import FILE_TYPES
from places import HERE, ICON_PNG, WORK

from doctray import __version__

found = Analysis(
    [str(HERE / "entry.py")],
    binaries=collect_dynamic_libs("liteparse"),  # It opens its PDFium by name, unseen by analysis.
    datas=collect_data_files("doctray"),
    excludes=trimming.UNUSED_MODULES,
)
files = trimming.trim([*found.binaries, *found.datas])
files += licences.gather([*files, *found.pure, *found.scripts], WORK / "licences")
modules = PYZ(found.pure)
icon = None if sys.platform == "linux" else str(ICON_PNG)


def program(name, **options):
    return EXE(
        modules, found.scripts, exclude_binaries=True, name=name, icon=icon, upx=False, **options
    )


folder = COLLECT(
    program("doctray-gui", console=False, argv_emulation=sys.platform == "darwin"),
    program("doctray", console=True),
    files,
    name="doctray",
    upx=False,
)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="DocTray.app",
        icon=icon,
        version=__version__,
        bundle_identifier="app.doctray",
        info_plist={
            # Both would otherwise be guessed from one of the two programs.
            "CFBundleExecutable": "doctray-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Document",
                    "CFBundleTypeExtensions": list(FILE_TYPES),
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                }
            ],
        },
    )
