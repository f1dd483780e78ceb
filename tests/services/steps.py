"""What several of these tests do at the desk."""

from doctray.model.states import AT_SERVICE, ResultState


def on(*services):
    """Run a test on these services, in place of its module's SERVICES."""

    def choose(test):
        test.services = services
        return test

    return choose


async def left_unsaved(desk, account, *items, **options):
    """The row of a result that is still only on the service, where a test can change it."""
    await desk.engine.change_settings(auto_save=False)
    (row,) = await desk.run(account, *items, **options)
    assert row.result is ResultState.REMOTE
    return row


async def save(desk, account, row):
    await desk.engine.actions.save([row.id])
    (row,) = await desk.settled(account)
    return row


async def under_way(desk, account, fake, *items, **options):
    """The row of a job that the service has started, and holds until `fake.release()`."""
    fake.hold()
    await desk.drop(account, *items, **options)
    return await desk.row_where(lambda row: row.status in AT_SERVICE)


def saved_files(desk, row):
    folder = desk.folder(row)
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def notes(row):
    return " ".join(note for output in row.job.outputs for note in output.notes)
