"""The five operations of NDI and Nace Console, from a drop to what is in the folder."""

import json

import pytest

from doctray.model.recipes import DocumentClass, Recipe
from doctray.model.states import ResultState, Status
from tests import documents
from tests.fakes import make_pdf
from tests.fakes.validation import REQUEST_MODELS
from tests.services.steps import left_unsaved, notes, on, save, saved_files

SERVICES = ("ndi", "nace")

INVOICE = """Invoice number: 0042
Due date: 1 March ?
line_items: description=Chair; amount=70.00
line_items: description=Desk; amount=120.50"""
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
LINE_ITEM = {"type": "object", "properties": {"description": TEXT, "amount": NUMBER}}
FIELDS = {"invoice_number": TEXT, "due_date": TEXT, "vat/no.": TEXT}
SCHEMA = {
    "type": "object",
    "properties": FIELDS | {"line_items": {"type": "array", "items": LINE_ITEM}},
}
# "Other" is a reserved id on Nace Console, and no id there may hold a slash.
CLASSES = [DocumentClass(label=label) for label in ("Invoice", "Lease/rental", "Other")]

EXTRACT = Recipe(name="Fields", operation="extract", json_schema=SCHEMA)
CLASSIFY = Recipe(name="Sort", operation="classify", classes=CLASSES)
SPLIT = Recipe(name="Split", operation="split", classes=CLASSES)
GROUND = Recipe(name="Find", operation="ground", phrases=("chair", "sofa"))


def with_options(recipe, **options):
    return Recipe.checked(recipe.model_dump() | options)


def last_request(fake):
    """As the vendor's own model reads it, with nothing unknown and nothing coerced."""
    job = fake.jobs[-1]
    return REQUEST_MODELS[job.kind].model_validate_json(
        json.dumps(job.options), strict=True, extra="forbid"
    )


async def run_another(desk, account, row, recipe):
    found = await desk.engine.intake.documents_of([row.id])
    (row,) = await desk.run(account, *found, recipe=recipe)
    return row


async def test_a_parse_reads_the_chosen_pages_in_the_chosen_mode(desk, account, fake):
    report = desk.file("report.txt", "Cover\fRevenue\fFiller\fOutlook")
    (row,) = await desk.run(account, report, recipe=Recipe(name="P", mode="high", pages="4, 2"))

    request = last_request(fake)
    assert request.parse_mode == "high"
    assert [(pages.start, pages.end) for pages in request.page_ranges] == [(2, 2), (4, 4)]
    text = desk.markdown(row)
    assert "--- Page 4 ---\n\nOutlook" in text and "Revenue" in text and "Filler" not in text
    assert (row.job.cost.units, row.job.cost.credits) == (2, 2)


async def test_a_parse_reads_the_chosen_sheets(desk, account, fake, tmp_path):
    sheets = {"Sales": documents.SALES, "Payroll": [["Salary"], ["9,000"]]}
    book = desk.file("q3.xlsx", documents.workbook(tmp_path / "q3.xlsx", sheets).read_bytes())
    (row,) = await desk.run(account, book, recipe=Recipe(name="P", sheets=("Sales",)))

    assert last_request(fake).spreadsheet.sheets == ["Sales"]
    assert "North" in desk.markdown(row) and "Salary" not in desk.markdown(row)


async def test_a_parse_with_figures_links_to_the_saved_ones(desk, account, fake):
    (row,) = await desk.run(account, desk.file("a.pdf"), recipe=Recipe(name="P", figures=True))

    assert last_request(fake).output.include_images
    assert "![Figure 1](files/figure-1.png)" in desk.markdown(row)
    assert saved_files(desk, row)["files/figure-1.png"].startswith(b"\x89PNG")


@pytest.mark.parametrize("as_text", [False, True], ids=["error object", "error text"])
async def test_a_locked_pdf_waits_for_its_password_which_is_stored_nowhere(
    desk, account, fake, as_text
):
    fake.pdf_password, fake.errors_as_text = "open sesame", as_text
    await desk.drop(account, desk.file("locked.pdf", b"%PDF /Encrypt Salaries"))
    for password in ("a wrong guess", "open sesame"):
        (row,) = await desk.settled(account)
        assert row.job.needs_password and row.status is not Status.FAILED
        await desk.engine.actions.unlock([row.id], password)

    (row,) = await desk.settled(account)
    assert "Salaries" in desk.markdown(row) and len(fake.bill) == 1
    assert last_request(fake).password == "open sesame"
    stored = [path for path in desk.documents.parent.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"open sesame" in path.read_bytes()]


@pytest.mark.parametrize("spelling", ["dotted", "pointer"])
async def test_an_extract_knows_each_fields_standing_and_place(desk, account, fake, spelling):
    fake.field_paths = spelling
    recipe = with_options(EXTRACT, instructions="Amounts are in euros.", mode="medium", pages="1")
    (row,) = await desk.run(account, desk.file("invoice.txt", INVOICE), recipe=recipe)

    request = last_request(fake)
    assert (request.instructions, request.parse_mode) == ("Amounts are in euros.", "medium")
    fields = desk.result(row).findings.fields
    assert [(field.path, field.value, field.doubt) for field in fields] == [
        (("invoice_number",), "0042", None),
        (("due_date",), "1 March", "Ambiguous"),
        (("vat/no.",), None, "Missing"),
        (("line_items", 0, "description"), "Chair", None),
        (("line_items", 0, "amount"), 70, None),
        (("line_items", 1, "description"), "Desk", None),
        (("line_items", 1, "amount"), 120.5, None),
    ]
    (place,) = fields[-1].places
    assert place.page == 1 and place.boxes and "Desk" in place.text


async def test_each_page_is_classified_and_one_that_fits_nothing_says_so(desk, account, fake):
    mail = desk.file("mail.pdf", make_pdf("Invoice 7", "A postcard", "Lease/rental terms"))
    (row,) = await desk.run(account, mail, recipe=with_options(CLASSIFY, per_page=True))

    assert last_request(fake).granularity == "page"
    labels = [(label.first_page, label.label) for label in desk.result(row).findings.labels]
    assert labels == [(1, "Invoice"), (2, "Unknown"), (3, "Lease/rental")]


async def test_a_split_saves_a_file_for_each_part(desk, account, fake):
    packet = desk.file("packet.txt", "Cover\fInvoice 1\fsmall print\fLease/rental")
    recipe = with_options(SPLIT, instructions="Keep small print with its invoice.")
    (row,) = await desk.run(account, packet, recipe=recipe)

    assert last_request(fake).split_rules == recipe.instructions
    segments = desk.result(row).findings.segments
    assert [(part.label, part.first_page, part.last_page, *part.files) for part in segments] == [
        ("Unclassified", 1, 1, "files/1-unclassified.pdf"),
        ("Invoice", 2, 3, "files/2-Invoice.pdf"),
        ("Lease/rental", 4, 4, "files/3-Lease_rental.pdf"),
    ]
    assert saved_files(desk, row)["files/2-Invoice.pdf"] == make_pdf("Invoice 1", "small print")


async def test_a_phrase_is_found_with_a_crop_or_said_to_be_absent(desk, account, fake):
    (row,) = await desk.run(account, desk.file("invoice.txt", INVOICE), recipe=GROUND)

    assert [target.text for target in last_request(fake).targets] == ["chair", "sofa"]
    chair, sofa = desk.result(row).findings.matches
    assert (chair.phrase, chair.place.text, chair.place.page) == ("chair", "Chair", 1)
    assert saved_files(desk, row)[chair.image].startswith(b"\x89PNG")
    assert (sofa.phrase, sofa.status) == ("sofa", "not_found")


@pytest.mark.parametrize(
    ("recipe", "reuses"),
    [
        *((recipe, True) for recipe in (EXTRACT, SPLIT, GROUND)),
        *((recipe, False) for recipe in (CLASSIFY, with_options(EXTRACT, mode="high"))),
    ],
    ids=["extract", "split", "ground", "classify", "another mode"],
)
async def test_another_operation_builds_on_the_parse_where_it_may(
    desk, account, fake, recipe, reuses
):
    (parsed,) = await desk.run(account, desk.file("invoice.txt", INVOICE))
    row = await run_another(desk, account, parsed, recipe)

    assert row.result is ResultState.SAVED
    assert (last_request(fake).source.type == "parse_result") is reuses
    assert [charge.operation for charge in fake.bill] == ["parse", recipe.operation]


async def test_another_operation_uses_the_file_when_the_parse_is_gone(desk, account, fake):
    (parsed,) = await desk.run(account, desk.file("invoice.txt", INVOICE))
    fake.jobs[0].deleted_at = fake.now()
    row = await run_another(desk, account, parsed, EXTRACT)

    assert desk.result(row).findings.data["invoice_number"] == "0042"
    assert [r.status for r in fake.requests if r.path.endswith("/extract")] == [410, 202]
    assert [charge.operation for charge in fake.bill] == ["parse", "extract"]


async def test_what_is_new_in_a_job_or_its_result_breaks_nothing(desk, account, fake):
    row = await left_unsaved(desk, account, desk.file("invoice.txt", INVOICE), recipe=EXTRACT)
    job = fake.jobs[0]
    job.extra |= {"progress": 0.5, "units": {"pages": 1}, "result_state": "warm", "lane": "x"}
    number, due = job.result["fields"][:2]
    number["citations"][0]["location"] = {"kind": "frame", "page": "ii", "bbox": {"x": 1}}
    due["status"] = "inferred"
    job.result |= {"novelty": [1], "disclosures": ["Read by a new engine."]}

    row = await save(desk, account, row)
    number, due = desk.result(row).findings.fields[:2]
    assert (number.value, number.places[0].text) == ("0042", "Invoice number: 0042")
    assert due.status == "inferred" and notes(row) == "Read by a new engine."
    assert json.loads(saved_files(desk, row)["result.json"])["novelty"] == [1]


@on("ndi")
async def test_a_result_of_an_unknown_form_is_kept_as_it_came(desk, account, fake):
    row = await left_unsaved(desk, account, desk.file("a.pdf"))
    fake.jobs[0].result = ["a", "new", "form"]

    row = await save(desk, account, row)
    assert json.loads(saved_files(desk, row)["result.json"]) == ["a", "new", "form"]
    assert "It is all in result.json" in notes(row)


async def test_jobs_of_unknown_kinds_and_states_are_listed_with_the_rest(desk, account, fake):
    fake.add_job("translate", "letter.pdf")
    fake.add_job("parse", "paused.pdf", status="suspended")
    fake.add_job("parse", "report.pdf")
    await desk.engine.accounts.refresh_history()

    assert {(row.name, row.operation, row.status) for row in await desk.settled(account)} == {
        ("letter.pdf", "translate", Status.SUCCEEDED),
        ("paused.pdf", "parse", Status.RUNNING),
        ("report.pdf", "parse", Status.SUCCEEDED),
    }
