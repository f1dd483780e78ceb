"""Documents to Markdown on this computer. `parse` blocks, so run it in a worker process."""

from dataclasses import replace
from pathlib import Path, PurePath

from doctray.model.problems import Cause, Trouble
from doctray.services.local.parser.outcome import Parsed, needs_ocr, no_text

__all__ = ["Parsed", "parse"]

_PICTURE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*")
_PICTURE_BRANDS = (b"WEBP", b"heic", b"heix", b"mif1", b"avif")
_OFFICE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


def parse(path: Path, name: str, password: str | None = None, pages: str = "") -> Parsed:
    """Read a document, or raise `Trouble` with the reason. `pages` is a recipe's page ranges."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise Trouble.of(
            Cause.BAD_DOCUMENT,
            f"The file can't be opened: {error.strerror}.",
            "Check that it is still there and that no other program holds it, then retry.",
        ) from None
    parsed = _read(data, PurePath(name.strip()).suffix.lower(), password, pages)
    if not parsed.markdown.strip():
        raise no_text(parsed.notes)
    if pages and parsed.page_count is None:
        ignored = f"The page range ({pages}) was ignored: it applies only to PDF and PPTX files."
        parsed = replace(parsed, notes=(*parsed.notes, ignored))
    return replace(parsed, markdown=parsed.markdown.strip("\n") + "\n")


def _read(data: bytes, suffix: str, password: str | None, pages: str) -> Parsed:
    # Each reader is imported here, so that a worker loads only the libraries that it needs.
    if not data:
        raise no_text()
    if data.startswith(_OFFICE_SIGNATURES):
        from doctray.services.local.parser.office import read_office

        return read_office(data, suffix, pages)
    if _is_picture(data):
        raise needs_ocr("This is a picture")
    # Mail gateways and web servers sometimes put a few bytes before a PDF's header.
    start = data.find(b"%PDF-", 0, 1024)
    if start == 0 or (start > 0 and (suffix == ".pdf" or b"%%EOF" in data[-1024:])):
        from doctray.services.local.parser.pdf import read_pdf

        return read_pdf(data[start:], password, pages)
    from doctray.services.local.parser.text import read_text

    return read_text(data, suffix)


def _is_picture(data: bytes) -> bool:
    return (
        data.startswith(_PICTURE_SIGNATURES)
        or ((data.startswith(b"RIFF") or data[4:8] == b"ftyp") and data[8:12] in _PICTURE_BRANDS)
        or (data.startswith(b"BM") and data[6:10] == bytes(4))
    )
