"""DocTray's own files: where they are, and that the log can't fill the disk."""

import subprocess
import sys

from doctray.store.home import Home


def test_the_job_list_is_kept_out_of_documents_which_may_be_synced(monkeypatch):
    monkeypatch.delenv("DOCTRAY_HOME")
    home = Home.find()
    assert not home.ledger.is_relative_to(home.default_archive.parent)


def test_the_log_keeps_its_last_four_megabytes(tmp_path):
    program = """if True:
        import logging, pathlib, sys
        from doctray.store.log import start_log
        start_log(pathlib.Path(sys.argv[1]))
        for line in range(100):
            logging.getLogger("doctray").info("Line %s %s", line, "." * 100_000)
    """
    (logs := tmp_path / "logs").mkdir()
    subprocess.run([sys.executable, "-c", program, logs / "window.log"], check=True)

    assert sum(path.stat().st_size for path in logs.iterdir()) <= 4 << 20
    assert "Line 99" in (logs / "window.log").read_text()
