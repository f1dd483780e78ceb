"""Smoke tests of a Linux build, from outside: pytest packaging/smoke --build=PATH."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent))  # The suite's import mode leaves the path alone.

from desktop import Desktop


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--build",
        type=Path,
        required=True,
        help="the portable .tar.gz, or a folder that holds doctray and doctray-gui",
    )


@pytest.fixture(scope="session")
def programs(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Path:
    build: Path = pytestconfig.getoption("--build").resolve()
    if build.is_dir():
        return build
    unpacked = tmp_path_factory.mktemp("portable") / "my apps é"
    unpacked.mkdir()
    subprocess.run(["tar", "-xf", build, "-C", unpacked, "--strip-components=1"], check=True)
    return unpacked


@pytest.fixture
def frozen_folder(programs: Path) -> Path:
    folder = (programs / "doctray").resolve().parent
    if not (folder / "_internal").is_dir():
        pytest.skip("It is about the frozen build, and this is an installed wheel")
    return folder


@pytest.fixture
def desktop(programs: Path, tmp_path: Path) -> Iterator[Desktop]:
    with ExitStack() as stack:
        yield Desktop(stack, programs, tmp_path)
