import pytest

from doctray.ui.reader.differences import Alignment
from doctray.ui.reader.markup import render
from doctray.ui.reader.pieces import MarkdownFile
from tests.ui.reader.results import html_table, pipe_table, report


def split(path, text):
    path.write_bytes(text.encode())
    file = MarkdownFile(path)
    file.pieces = file.all_pieces()
    return file


@pytest.mark.parametrize(
    "text",
    [report(30), pipe_table(2000), html_table(2000), "表格" * 9000, "word " * 9000, "\n" * 30000],
    ids=["prose", "pipes", "html", "no spaces", "one line", "blank"],
)
def test_pieces_are_small_and_lose_nothing(tmp_path, text):
    file = split(tmp_path / "a.md", text)
    parts = [file.between(piece.start, piece.end) for piece in file.pieces]
    assert "".join(parts) == text
    assert max(map(len, parts)) < 10_000


@pytest.mark.parametrize(
    "text",
    [pipe_table(2000), pipe_table(2000).replace("\n", "\r\n"), html_table(2000)],
    ids=["pipes", "windows", "html"],
)
def test_every_row_of_a_split_table_is_still_a_row(tmp_path, text):
    file = split(tmp_path / "a.md", text)
    html = "".join(render(part, tmp_path).html for part in file.texts(file.pieces))
    assert html.count("<td") == 3 * 2000


def test_a_split_code_block_is_still_code(tmp_path):
    file = split(tmp_path / "a.md", "```\n" + "# not a heading\n\n" * 2000 + "```\n\n# A heading")
    html = "".join(render(part, tmp_path).html for part in file.texts(file.pieces))
    assert html.count("<h1>") == 1


def test_one_wrong_figure_is_found_among_many_alike(tmp_path):
    other = "".join(f"Row{n} 0 1 0 0 1\n" for n in range(200))
    own = other.replace("Row80 0 1 0", "Row80 0 7 0")
    file = split(tmp_path / "a.md", own)
    spans = Alignment(file, split(tmp_path / "b.md", other)).differences(file.pieces[0], own)
    assert [own[start:end] for start, end in spans] == ["7"]
