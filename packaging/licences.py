"""Gathering the licence of every file that ships. A file of unknown origin stops the build."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from places import HERE, ROOT, WORK
from trimming import Entry

_TEXTS = HERE / "licence-texts"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_QT = ["LGPL-3.0-only.txt", "GPL-3.0-only.txt", "Qt.txt"]
_PDFIUM = ["PDFium.txt", "ICU.txt", "Apache-2.0.txt"]
# These wheels hold no licence text, for themselves or for what is built into them.
_SUPPLIED = {
    "pyside6_essentials": [*_QT, "ICU.txt"],
    "pyside6_pdf": [*_QT, *_PDFIUM],
    "shiboken6": _QT,
    "liteparse": ["MIT.txt", "MPL-2.0.txt", *_PDFIUM],
    "firecrawl_anydoc": ["MIT.txt", "Apache-2.0.txt"],
}


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    texts: tuple[Path, ...]
    built_in: tuple[str, ...] = ()


def gather(shipped: list[Entry], folder: Path) -> list[Entry]:
    """Writes the licences to `folder`, and returns them as further files to ship."""
    sources = {Path(source) for _, source, kind in shipped if kind != "SYMLINK" and source != "-"}
    parts = sorted(_parts_of(sources), key=lambda part: part.name.lower())
    for part in parts:
        if not part.texts:
            sys.exit(f"{part.name} has no licence text. Supply one in {_TEXTS}.")
        (folder / part.name).mkdir(parents=True)
        for text in part.texts:
            target = folder / part.name / text.name
            while target.exists():
                target = target.with_name(f"{text.parent.name}-{target.name}")
            shutil.copyfile(text, target)
        if part.built_in:
            (folder / part.name / "built-in.txt").write_text("\n".join(part.built_in), "utf-8")
    listed = "".join(f"{part.name} {part.version}".strip() + "\n" for part in parts)
    (folder / "README.txt").write_text(
        f"DocTray includes this software. Each has a folder here with its licence.\n\n{listed}",
        "utf-8",
    )
    written = (path for path in folder.rglob("*") if path.is_file())
    return [(str(path.relative_to(folder.parent)), str(path), "DATA") for path in written]


def _parts_of(sources: set[Path]) -> set[Part]:
    library = Path(sysconfig.get_path("stdlib"))
    python_texts = (library / "LICENSE.txt", Path(sys.base_prefix) / "LICENSE.txt")
    parts = {
        Part("Python", platform.python_version(), tuple(filter(Path.exists, python_texts))),
        Part("Icons", "", (ROOT / "resources/icons/LICENSE",)),
    }
    unclaimed = {source.resolve() for source in sources}
    for wheel in distributions():
        files = {Path(str(file.locate())).resolve() for file in wheel.files or ()}
        if files & unclaimed and wheel.name != "doctray":
            parts.add(_wheel(wheel, files))
        unclaimed -= files
    for source in unclaimed:
        is_ours = source.is_relative_to(HERE) or source.is_relative_to(WORK / "analysis")
        if not is_ours and not _is_pythons(source, library):
            parts.add(_system_package(source))
    return parts


def _is_pythons(source: Path, library: Path) -> bool:
    if sys.platform == "linux":  # The prefix may be /usr, which holds everything else too.
        return source.is_relative_to(library.resolve()) or source.name.startswith("libpython")
    return source.is_relative_to(Path(sys.base_prefix).resolve())


def _wheel(wheel: Distribution, files: set[Path]) -> Part:
    own = [path for path in files if _LICENCE_FILE.match(path.name) and path.suffix != ".py"]
    supplied = [_TEXTS / name for name in _SUPPLIED.get(wheel.name.lower().replace("-", "_"), ())]
    bills = [path for path in files if path.name.endswith(".cyclonedx.json")]
    built_in = sorted({line for bill in bills for line in _components(bill)})
    return Part(wheel.name, wheel.version, (*sorted(own), *supplied), tuple(built_in))


def _components(bill: Path) -> list[str]:
    """The crates compiled into a Rust wheel, from its bill of materials."""
    lines = []
    for each in json.loads(bill.read_bytes()).get("components", ()):
        terms = ", ".join(
            term.get("expression") or term["license"].get("id") or term["license"]["name"]
            for term in each.get("licenses", ())
        )
        lines.append("\t".join([each["name"], each["version"], terms, each.get("author", "")]))
    return lines


def _system_package(library: Path) -> Part:
    # dpkg knows a file by the path it was packed under, which may lack /usr.
    pattern = f"*/{library.parent.name}/{library.name}"
    owner = _dpkg_query("--search", pattern) if sys.platform == "linux" else ""
    if not owner:
        sys.exit(f"Can't tell whose {library} is, and so can't ship its licence.")
    name = owner.partition(":")[0]
    version = _dpkg_query("--show", "--showformat=${Version}\n", name).split()[0]
    notice = Path("/usr/share/doc", name, "copyright")
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8"))
    return Part(name, version, (notice, *sorted(filter(Path.exists, map(Path, set(cited))))))


def _dpkg_query(*words: str) -> str:
    return subprocess.run(["dpkg-query", *words], capture_output=True, text=True).stdout
