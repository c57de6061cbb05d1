"""Sessions and all that happens in them. A column named after a record type holds it as JSON."""

from sqlite_utils import Database

_SCHEMA = """
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at REAL NOT NULL,
    task_name TEXT NOT NULL,
    task TEXT NOT NULL,
    options TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    machine TEXT,
    spec TEXT,
    seconds REAL NOT NULL DEFAULT 0
);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    plan TEXT NOT NULL,
    state TEXT NOT NULL,
    note TEXT,
    usage TEXT,
    cost_usd REAL,
    recipe TEXT,
    reply TEXT NOT NULL DEFAULT '',
    briefing TEXT NOT NULL
);
CREATE INDEX calls_by_session ON calls (session, number);
CREATE TABLE attempts (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    call INTEGER NOT NULL REFERENCES calls,
    proposer TEXT NOT NULL,
    parent INTEGER,
    repairs INTEGER,
    idea TEXT NOT NULL,
    skill TEXT,
    predicted_gain REAL,
    evidence TEXT NOT NULL,
    prepares TEXT NOT NULL,
    cited TEXT NOT NULL,
    recipe TEXT,
    fingerprint TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (session, number),
    FOREIGN KEY (session, parent) REFERENCES attempts,
    FOREIGN KEY (session, repairs) REFERENCES attempts
);
CREATE TABLE evaluations (
    session INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    source TEXT NOT NULL,
    gpu TEXT NOT NULL,
    toolchain TEXT NOT NULL,
    precision TEXT NOT NULL,
    verdict TEXT NOT NULL,
    promoted INTEGER NOT NULL,
    evaluation TEXT NOT NULL,
    PRIMARY KEY (session, attempt, source, gpu, toolchain, precision),
    FOREIGN KEY (session, attempt) REFERENCES attempts ON DELETE CASCADE
);
CREATE TABLE measurements (
    session INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    workload TEXT NOT NULL,
    pass TEXT NOT NULL,
    source TEXT NOT NULL,
    gpu TEXT NOT NULL,
    toolchain TEXT NOT NULL,
    precision TEXT NOT NULL,
    timing TEXT,
    profile TEXT,
    PRIMARY KEY (session, attempt, workload, pass, source, gpu, toolchain, precision),
    FOREIGN KEY (session, attempt) REFERENCES attempts ON DELETE CASCADE
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    attempt INTEGER,
    call INTEGER,
    data TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX events_by_session ON events (session, id);
CREATE TABLE commands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    value INTEGER,
    text TEXT NOT NULL,
    obeyed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX commands_pending ON commands (session, obeyed)
"""


def migrate(db: Database) -> None:
    # One statement at a time: executescript would commit the migration's transaction.
    for statement in _SCHEMA.split(";"):
        db.execute(statement)
