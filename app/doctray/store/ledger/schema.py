"""The ledger's tables. A released migration never changes; add the next one below it."""

_GROUP = "account_id, operation, status, result, standing"


def _tally(row: str, change: int) -> str:
    group = ", ".join(f"{row}.{column}" for column in _GROUP.split(", "))
    return f"""
    INSERT INTO tallies
    SELECT batch, {group}, {change} FROM (SELECT 0 AS batch UNION ALL SELECT {row}.batch_id)
    WHERE NOT {row}.hidden ON CONFLICT DO UPDATE SET n = n + excluded.n;"""


_FIRST = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    data TEXT NOT NULL
);
INSERT INTO accounts (id, name, data)
VALUES ('local', 'local', '{{"id": "local", "name": "local", "service": "local"}}');

CREATE TABLE recipes (id INTEGER PRIMARY KEY, body TEXT NOT NULL UNIQUE);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folder TEXT NOT NULL,
    account_id TEXT NOT NULL,
    created_at REAL NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    is_history INTEGER NOT NULL DEFAULT 0,
    folded TEXT NOT NULL UNIQUE
);

-- `data` is the job. The other columns are derived from it, to be searched and summed.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    account_id TEXT NOT NULL,
    batch_id INTEGER NOT NULL,
    recipe_id INTEGER REFERENCES recipes,
    status TEXT NOT NULL,
    result TEXT NOT NULL,
    standing TEXT NOT NULL,
    step INTEGER,
    expires_at REAL,
    claim TEXT,
    sole_claim INTEGER NOT NULL,
    origin TEXT,
    remote_id TEXT,
    builds_on TEXT,
    error TEXT,
    folder TEXT,
    units REAL,
    credits REAL,
    usd REAL,
    data TEXT NOT NULL
);
CREATE INDEX jobs_due ON jobs (account_id, step, coalesce(expires_at, 9e99)) WHERE step NOTNULL;
CREATE INDEX jobs_by_batch ON jobs (batch_id);
CREATE INDEX jobs_by_claim ON jobs (account_id, claim) WHERE claim NOTNULL;
CREATE UNIQUE INDEX jobs_one_per_claim ON jobs (account_id, claim) WHERE sole_claim;
CREATE UNIQUE INDEX jobs_by_remote_id ON jobs (origin, remote_id) WHERE remote_id NOTNULL;
CREATE INDEX jobs_building ON jobs (builds_on) WHERE builds_on NOTNULL;

CREATE TABLE outputs (
    job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    key TEXT NOT NULL,
    folder TEXT,
    indexed INTEGER NOT NULL DEFAULT 0,
    data TEXT NOT NULL,
    PRIMARY KEY (job_id, key)
) WITHOUT ROWID;
CREATE INDEX outputs_by_folder ON outputs (folder) WHERE folder NOTNULL;
CREATE INDEX outputs_to_index ON outputs (folder) WHERE folder NOTNULL AND NOT indexed;

-- An entry carries its job's state, so that a page of the table is read from one index.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch_id INTEGER NOT NULL REFERENCES batches,
    job_id INTEGER REFERENCES jobs,
    repeat INTEGER NOT NULL DEFAULT 0,
    hidden INTEGER NOT NULL DEFAULT 0,
    name TEXT NOT NULL,
    sort_name TEXT NOT NULL,
    location TEXT NOT NULL,
    place TEXT NOT NULL,
    skipped TEXT,
    created_at REAL NOT NULL,
    account_id TEXT NOT NULL,
    operation TEXT NOT NULL,
    status TEXT NOT NULL,
    result TEXT NOT NULL,
    standing TEXT NOT NULL,
    expires_at REAL,
    warned_hours REAL
);
CREATE INDEX entries_by_job ON entries (job_id);
CREATE INDEX entries_by_batch ON entries (batch_id) WHERE NOT hidden;
CREATE INDEX entries_by_time ON entries ({_GROUP}, created_at) WHERE NOT hidden;
CREATE INDEX entries_by_name ON entries ({_GROUP}, sort_name) WHERE NOT hidden;
CREATE INDEX entries_at_risk ON entries (expires_at) WHERE NOT hidden AND expires_at NOTNULL;

-- Row counts for each batch, and under batch 0 for the whole table.
CREATE TABLE tallies (
    batch_id INTEGER, account_id TEXT, operation TEXT, status TEXT, result TEXT, standing TEXT,
    n INTEGER NOT NULL,
    PRIMARY KEY (batch_id, {_GROUP})
) WITHOUT ROWID;

CREATE TRIGGER entries_follow_job AFTER UPDATE ON jobs
WHEN (old.status, old.result, old.standing, old.expires_at)
    IS NOT (new.status, new.result, new.standing, new.expires_at)
BEGIN
    UPDATE entries SET (status, result, standing, expires_at)
        = (new.status, new.result, new.standing, new.expires_at)
    WHERE job_id = new.id;
END;
CREATE TRIGGER tally_insert AFTER INSERT ON entries BEGIN {_tally("new", 1)} END;
CREATE TRIGGER tally_delete AFTER DELETE ON entries BEGIN {_tally("old", -1)} END;
CREATE TRIGGER tally_update AFTER UPDATE OF hidden, {_GROUP} ON entries
BEGIN {_tally("old", -1)} {_tally("new", 1)} END;
"""

MIGRATIONS = [_FIRST]
