"""The proof in small. `python -m tests.proof` runs all of it."""

import sys

import pytest

from tests.proof.ordeal import put_through

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")


@pytest.mark.parametrize(
    ("service", "reading", "kills"),
    [
        ("ndi", "strict", 2),
        ("nace", "lenient", 1),
        ("filerouter", "strict", 1),
        ("filerouter-inline", "lenient", 1),
        ("local", None, 1),
    ],
)
def test_a_batch_that_is_killed_on_a_bad_network_is_billed_and_saved_once(
    tmp_path, service, reading, kills
):
    outcome = put_through(tmp_path, service, reading, documents=12, kills=kills, seed=1)

    assert outcome.faults == []
    assert (outcome.kills, outcome.saved) == (kills, 12)


def test_the_proof_fails_when_a_replay_goes_out_under_a_new_key(tmp_path):
    outcome = put_through(
        tmp_path, "nace", "lenient", documents=40, kills=1, seed=1, break_the_replay=True
    )

    assert any("billed 2 times" in fault for fault in outcome.faults)
