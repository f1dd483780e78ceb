"""One local parse, as it runs in a worker process."""

import json
from pathlib import Path

from doctray.model.jobs import Contents, Source
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.services.scratch import spilled_contents


def parse_document(source: Source, password: str | None, pages: str, scratch: Path) -> Contents:
    from doctray.services.local.parser import parse

    path = Path(source.path or "")
    try:
        parsed = parse(path, source.name, password, pages)
        now = path.stat()
    except OSError as error:
        raise Trouble.of(Cause.BAD_DOCUMENT, f"The file can't be read: {error.strerror}.") from None
    if (now.st_size, now.st_mtime_ns) != (source.size, source.modified_ns):
        raise Trouble.of(
            Cause.BAD_DOCUMENT, "The file changed after it was added.", "Retry to read it as it is."
        )
    raw = {"parser": "basic", "page_count": parsed.page_count, "notes": parsed.notes}
    contents = Contents(
        raw=json.dumps(raw).encode(),
        markdown=parsed.markdown.encode(errors="replace"),
        notes=parsed.notes,
    )
    with disk_trouble("the result"):
        return spilled_contents(contents, scratch)
