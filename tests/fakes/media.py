"""Small but valid images and PDFs, for the files results link to."""

import hashlib
import struct
import zlib

from tests.fakes.pages import LINE_HEIGHT, LINES_PER_PAGE, MARGIN

PAGE_WIDTH, PAGE_HEIGHT = 600, 800


def make_png(seed: str, width: int = 96, height: int = 48) -> bytes:
    """A block of colour that differs from seed to seed."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    row = b"\0" + hashlib.sha256(seed.encode()).digest()[:3] * width
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(row * height))
        + chunk(b"IEND", b"")
    )


def make_pdf(*pages: str) -> bytes:
    """A PDF with one page for each text."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>",
    ]
    for text in pages:
        drawing = _draw(text)
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {PAGE_WIDTH} {PAGE_HEIGHT}] "
            f"/Resources << /Font << /F1 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")

    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    count = len(objects) + 1
    trailer = f"trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    # One byte a character, replaced or not, keeps the offsets right.
    whole = f"{body}xref\n0 {count}\n0000000000 65535 f \n{offsets}{trailer}"
    return whole.encode("cp1252", errors="replace")


def _draw(text: str) -> str:
    leading = LINE_HEIGHT * PAGE_HEIGHT
    first_baseline = PAGE_HEIGHT * (1 - MARGIN) - leading * 0.75
    commands = [f"BT /F1 10 Tf {leading:g} TL {MARGIN * PAGE_WIDTH:g} {first_baseline:g} Td"]
    for line in text.splitlines()[:LINES_PER_PAGE]:
        escaped = line[:200].replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
        commands.append(f"({escaped}) Tj T*")
    return "\n".join([*commands, "ET"])
