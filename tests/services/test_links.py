"""Links that DocTray downloads itself before it sends them on."""

import pytest

from doctray.model.problems import Cause, Trouble
from doctray.model.states import ResultState, Status
from doctray.services.http.network import Network
from doctray.services.links import download, link_source
from doctray.services.share_links import download_link, is_share_link
from tests import documents
from tests.fakes import make_pdf
from tests.web import HTML, Web

SERVICES = ("ndi",)

PDF = make_pdf("Third quarter")
PAGE = "<!DOCTYPE html><html><body>%s</body></html>"
FILE_ID = "1AbCdEfGhIjK_-9"
FROM_DRIVE = f"https://drive.usercontent.google.com/download?id={FILE_ID}&export=download&confirm=t"


@pytest.mark.parametrize(
    ("shared", "file"),
    [
        (f"https://drive.google.com/file/d/{FILE_ID}/view?usp=sharing", FROM_DRIVE),
        (
            f"https://drive.google.com/open?id={FILE_ID}&resourcekey=0-k",
            f"{FROM_DRIVE}&resourcekey=0-k",
        ),
        (FROM_DRIVE, FROM_DRIVE),
        (
            f"https://docs.google.com/spreadsheets/d/{FILE_ID}/edit#gid=0",
            f"https://docs.google.com/spreadsheets/d/{FILE_ID}/export?format=xlsx",
        ),
        (
            "https://www.dropbox.com/scl/fi/x/q3.pdf?rlkey=k&dl=0",
            "https://www.dropbox.com/scl/fi/x/q3.pdf?rlkey=k&dl=1",
        ),
        (
            "https://example.sharepoint.com/:b:/s/team/x?e=1",
            "https://example.sharepoint.com/:b:/s/team/x?e=1&download=1",
        ),
        ("https://github.com/a/b/blob/main/q3.pdf", "https://github.com/a/b/raw/main/q3.pdf"),
    ],
)
def test_a_share_link_is_turned_into_its_download_and_never_passed_on(shared, file):
    assert download_link(shared) == file
    assert is_share_link(shared) and link_source(shared).fetch_here


@pytest.mark.parametrize(
    ("link", "passed_on"),
    [
        ("https://files.example.test/q3.pdf?signature=x", True),
        ("https://notdropbox.example.test/q3.PDF", True),
        ("https://papers.example.test/pdf/2401.12345", False),
        ("http://files.example.test/q3.pdf", False),
    ],
)
def test_a_service_is_given_only_https_links_that_name_a_document(link, passed_on):
    assert link_source(link).fetch_here is not passed_on and download_link(link) == link


@pytest.mark.parametrize(
    "text", ["ftp://files.example.test/a.pdf", "https://me:pw@example.test/a.pdf", "https://"]
)
async def test_what_is_no_usable_link_is_skipped_with_its_reason(desk, account, text):
    (row,) = await desk.run(account, text)
    assert row.status is Status.SKIPPED and "link" in row.problem.message
    assert "pw" not in row.name + row.location


@pytest.mark.parametrize(
    ("path", "body", "content_type", "disposition", "name"),
    [
        ("/pdf/2401.12345", PDF, "application/octet-stream", None, "2401.12345.pdf"),
        ("/mislabelled.txt", PDF, HTML, None, "mislabelled.pdf"),
        ("/export", "a,b\n1,2", "text/csv", None, "export.csv"),
        (
            "/get?id=7",
            PDF,
            "application/pdf",
            "attachment; filename*=UTF-8''M%C3%A4rz.pdf",
            "März.pdf",
        ),
        ("/news/results", PAGE % "Revenue rose", HTML, None, "results.html"),
    ],
    ids=["content", "content over type", "type", "disposition", "article"],
)
async def test_a_download_is_named_for_what_it_is(
    desk, account, fake, web, path, body, content_type, disposition, name
):
    link = web.serve(path, body, content_type, headers={"Content-Disposition": disposition})
    (row,) = await desk.run(account, link)
    assert (row.name, fake.bill[0].name, row.result) == (name, name, ResultState.SAVED)


async def test_an_office_file_with_no_name_or_type_is_known_by_its_parts(
    desk, account, web, tmp_path
):
    link = web.serve("/download", documents.word(tmp_path / "report.docx").read_bytes())
    (row,) = await desk.run(account, link)
    assert row.name == "download.docx" and "Sales report" in desk.markdown(row)


async def test_redirects_are_followed_without_the_key(desk, account, fake, web):
    with Web() as storage:
        web.redirect("/moved", storage.serve("/blob?signature=x", PDF))
        (row,) = await desk.run(account, web.redirect("/q3.pdf", "/moved"))

    assert row.name == "q3.pdf" and "Third quarter" in desk.markdown(row)
    assert fake.key not in str(web.visits + storage.visits)


DEAD_ENDS = {
    "viewer": (lambda web: web.serve("/q3.pdf", "\ufeff" + PAGE % "Viewer", HTML), "viewer page"),
    "password box": (lambda web: web.serve("/q3", PAGE % "<input type=password>", HTML), "sign-in"),
    "sent to sign in": (
        lambda web: web.redirect("/q3", web.serve("/oauth2/authorize", PAGE % "Email", HTML)),
        "sign-in",
    ),
    "forbidden": (lambda web: web.serve("/q3.pdf", "No", status=403), "sign-in"),
    "not found": (lambda web: web.url + "/q3.pdf?token=SECRET", "404 Not Found"),
    "circles": (lambda web: web.redirect("/q3.pdf", "/q3.pdf"), "in circles"),
    "not the web": (lambda web: web.redirect("/q3.pdf", "mailto:x"), "no usable address"),
    "empty": (lambda web: web.serve("/q3.pdf", b""), "empty"),
    "too large": (
        lambda web: web.serve("/q3.pdf", PDF, headers={"Content-Length": 5 << 30}),
        "larger than 1.1 GB",
    ),
}


@pytest.mark.parametrize(("make_link", "reason"), DEAD_ENDS.values(), ids=DEAD_ENDS)
async def test_a_link_that_leads_to_no_document_fails_and_costs_nothing(
    desk, account, fake, web, make_link, reason
):
    (row,) = await desk.run(account, make_link(web))
    assert row.status is Status.FAILED and reason in row.problem.message
    assert "SECRET" not in str(row.problem) and not fake.count("POST")


async def test_a_download_of_unknown_length_stops_at_the_limit_and_leaves_nothing(web, tmp_path):
    link = web.serve("/q3.pdf", bytes(3_000_000), headers={"Content-Length": None})
    with pytest.raises(Trouble, match=r"larger than 2\.0 MB"):
        await download(Network(), link_source(link), tmp_path / "inbox", 2_000_000)
    assert not list((tmp_path / "inbox").iterdir())


async def test_a_dead_host_holds_up_its_own_link_and_no_other_document(desk, account, dead_host):
    rows = await desk.run(account, f"{dead_host}/q3.pdf", desk.file("z.pdf"))
    waiting, saved = sorted(rows, key=lambda row: row.name)

    assert (waiting.status, waiting.problem.cause) == (Status.WAITING, Cause.LINK_DOWN)
    assert saved.result is ResultState.SAVED and not desk.engine.accounts.problem(account)


@pytest.mark.parametrize("path", ["O'Brien.txt?", "Q3 report.txt?", "a.txt?name=O'Brien&"])
async def test_an_oddly_spelled_link_keeps_its_signature_out_of_the_archive(desk, web, path):
    link = web.serve(f"/{path}sig=SECRET".replace(" ", "%20"), b"Text").replace("%20", " ")
    (row,) = await desk.run(await desk.account(), link)
    assert "SECRET" not in row.location + (desk.folder(row) / "manifest.json").read_text()
