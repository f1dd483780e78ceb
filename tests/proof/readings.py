"""The idempotency rules that the vendors leave open, read one way and then the other."""

from datetime import timedelta

READINGS = {
    "lenient": {
        "changed_body": "old_job",
        "spent_upload_replay": "job",
        "failed_key_reruns": False,
        "key_scope": "account",
        "key_lifetime": None,
    },
    "strict": {
        "changed_body": "refuse",
        "spent_upload_replay": "refuse",
        "failed_key_reruns": True,
        "key_scope": "key",
        "key_lifetime": timedelta(hours=24),
    },
}
