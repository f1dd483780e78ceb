"""The vendor's own SDK, unmodified, against the NDI fake."""

import hashlib
from datetime import timedelta

import httpx
import pytest
from ndi_sdk import NdiClient
from ndi_sdk.errors import NdiError
from ndi_sdk.models.common import ParseResultSource, UrlSource
from ndi_sdk.models.document_ops import (
    ClassifyClass,
    GroundOptions,
    GroundTarget,
    SplitCategory,
    SplitOutputOptions,
)

from tests.fakes import make_pdf

INVOICE = b"""Invoice number: 0042
Total: 140.50
Due date: 1 March ?
line_items: description=Chair; amount=70.00
line_items: description=Desk; amount=70,50
"""
LINE_ITEM = {
    "type": "object",
    "properties": {"description": {"type": "string"}, "amount": {"type": "number"}},
}
SCHEMA = {
    "type": "object",
    "properties": {
        "invoice_number": {"type": "string"},
        "total": {"type": "number"},
        "due_date": {"type": "string"},
        "iban": {"type": "string"},
        "line_items": {"type": "array", "items": LINE_ITEM},
    },
}


@pytest.fixture
def sdk(ndi):
    with NdiClient(api_key=ndi.key, base_url=ndi.url) as sdk:
        yield sdk


def upload(sdk, name="invoice.txt", content=INVOICE):
    return sdk.documents.create_upload(content, file_name=name)


def download(ndi, url):
    return httpx.get(url, headers={"X-API-Key": ndi.key}, verify=False).raise_for_status().content


def test_parse_holds_the_name_and_text_and_is_billed_once(ndi, sdk):
    name = "März; 報告; 1.txt"
    job = sdk.documents.parse(upload(sdk, name, b"first\fsecond"), wait_seconds=5)

    assert job.result.markdown.startswith(f"--- Page 1 ---\n\n# {name}\n\nfirst")
    assert "--- Page 2 ---\n\nsecond\n\n<table>" in job.result.markdown
    [charge] = ndi.bill
    assert (charge.name, charge.operation, charge.job_id) == (name, "parse", str(job.job_id))
    assert charge.sha256 == hashlib.sha256(b"first\fsecond").hexdigest()


def test_extract_fills_the_schema_from_labelled_lines(sdk):
    result = sdk.documents.extract(upload(sdk), json_schema=SCHEMA, wait_seconds=5).result

    assert result.data == {
        "invoice_number": "0042",
        "total": 140.5,
        "due_date": "1 March",
        "iban": None,
        "line_items": [
            {"description": "Chair", "amount": 70.0},
            {"description": "Desk", "amount": "70,50"},
        ],
    }
    statuses = [field.status for field in result.fields[:4]]
    assert statuses == ["found", "found", "ambiguous", "not_found"]


def test_citations_in_a_pdf_point_at_where_the_value_is_printed(sdk):
    pdf = make_pdf("Cover", "\n" * 30 + "Total" + " " * 30 + "279.84")
    job = sdk.documents.extract(upload(sdk, "a.pdf", pdf), json_schema=SCHEMA, wait_seconds=5)

    total = job.result.fields[1]
    location = total.citations[0].location
    assert (total.value, location.page) == (279.84, 2)
    assert location.polygons[0][0] == pytest.approx((0.4, 0.5), abs=0.02)


def test_classify_ranks_the_classes_the_text_mentions(sdk):
    classes = [ClassifyClass(id="c", label="Contract"), ClassifyClass(id="i", label="Invoice")]
    job = sdk.documents.classify(upload(sdk), classes=classes, wait_seconds=5)

    assert [label.class_id for label in job.result.units[0].labels] == ["i"]


def test_split_gives_a_file_for_each_segment(ndi, sdk):
    job = sdk.documents.split(
        upload(sdk, "packet.txt", b"Cover\fInvoice 1\fterms\fInvoice 2"),
        classes=[SplitCategory(id="i", label="Invoice")],
        output=SplitOutputOptions(materialize_files=True),
        wait_seconds=5,
    )

    segments = job.result.segments
    assert [(s.status, s.start_page, s.end_page) for s in segments] == [
        ("unclassified", 1, 1),
        ("matched", 2, 3),
        ("matched", 4, 4),
    ]
    assert download(ndi, segments[1].artifacts[0].url) == make_pdf("Invoice 1", "terms")


def test_ground_reuses_a_parse_and_crops_its_matches(ndi, sdk):
    parsed = sdk.documents.parse(upload(sdk), wait_seconds=5)
    job = sdk.documents.ground(
        ParseResultSource(job_id=parsed.job_id),
        targets=[GroundTarget(id="a", text="chair"), GroundTarget(id="b", text="sofa")],
        options=GroundOptions(include_previews=True),
        wait_seconds=5,
    )

    chair, sofa = job.result.targets
    assert (chair.matches[0].matched_text, sofa.status) == ("Chair", "not_found")
    assert download(ndi, chair.matches[0].cropped_image_url).startswith(b"\x89PNG")


def test_linked_content_leaves_only_a_preview_inline(ndi, sdk):
    ndi.linked_content = True
    result = sdk.documents.parse(upload(sdk), wait_seconds=5).result

    whole = download(ndi, result.document.content_url).decode()
    assert whole.startswith(result.markdown)
    assert len(whole) > len(result.markdown)
    assert download(ndi, result.converted_pdf_url).startswith(b"%PDF")


def test_events_report_progress_and_then_the_end(ndi, sdk):
    ndi.hold()
    events = sdk.jobs.events(sdk.documents.parse(upload(sdk)).job_id)

    assert next(events).status == "running"
    ndi.report_progress(3, 4)
    ndi.release()
    assert [(e.sequence, e.status, e.progress.units_done) for e in events] == [
        (2, "running", 3),
        (3, "succeeded", 3),
    ]


def test_listing_pages_through_history_newest_first(ndi, sdk):
    for days, kind in enumerate(["parse", "extract", "classify", "split", "ground", "novel"]):
        ndi.add_job(kind, f"{days}.pdf", age=timedelta(days=days), surprise=True)
    sdk.jobs.delete(ndi.add_job().id)

    assert [job.name for job in sdk.jobs.iter_all(limit=2)] == [f"{n}.pdf" for n in range(6)]
    assert ndi.bill == []


def test_an_expired_job_still_reads_as_succeeded(ndi, sdk):
    job = sdk.documents.parse(upload(sdk), wait_seconds=5)
    ndi.advance(days=7, seconds=1)

    late = sdk.jobs.get(job.job_id)
    assert (late.status, late.result, late.result_state) == ("succeeded", None, "expired")


def test_a_cancelled_job_is_free_and_cannot_be_cancelled_again(ndi, sdk):
    ndi.hold()
    job = sdk.documents.parse(upload(sdk))

    assert sdk.jobs.cancel(job.job_id).status == "cancelled"
    ndi.release()
    assert ndi.bill == []
    with pytest.raises(NdiError, match="already ended"):
        sdk.jobs.cancel(job.job_id)


@pytest.mark.parametrize(
    ("name", "content", "password", "code"),
    [
        ("corrupt.pdf", b"x", None, "corrupt_file"),
        ("empty.pdf", b"", None, "zero_byte_file"),
        ("locked.pdf", b"%PDF /Encrypt", None, "encrypted_file"),
        ("locked.pdf", b"%PDF /Encrypt", "wrong", "encrypted_file"),
        ("locked.pdf", b"%PDF /Encrypt", "1234", None),
    ],
)
def test_bad_documents_are_accepted_and_then_fail(ndi, sdk, name, content, password, code):
    job = sdk.documents.parse(upload(sdk, name, content), password=password, wait_seconds=5)

    assert (job.error and job.error.code) == code
    assert len(ndi.bill) == (code is None)


def test_a_link_is_read_from_the_fake_web(ndi, sdk):
    url = "https://files.test/a.txt"
    ndi.web[url] = "Served here"
    job = sdk.documents.parse(UrlSource(url=url, file_name="a.txt"), wait_seconds=5)

    assert "Served here" in job.result.markdown
    assert ndi.bill[0].url == url
