"""Memory: entries and their search index, overrides and their journal, and what is learned."""

from sqlite_utils import Database

_STATEMENTS = [
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        status TEXT NOT NULL,
        retired INTEGER NOT NULL DEFAULT 0,  -- its source is gone, or a later entry replaced it
        collection TEXT,                     -- the source whose next reading updates or retires it
        origin TEXT NOT NULL,
        language TEXT,
        gpu TEXT,
        toolchain TEXT,
        session INTEGER,
        shown INTEGER NOT NULL DEFAULT 0,
        used INTEGER NOT NULL DEFAULT 0,
        helped INTEGER NOT NULL DEFAULT 0,
        tokens_spent INTEGER NOT NULL DEFAULT 0,
        tokens INTEGER NOT NULL,
        title TEXT NOT NULL,
        evidence TEXT NOT NULL,
        data TEXT NOT NULL,
        text TEXT NOT NULL
    )""",
    "CREATE INDEX entries_by_kind ON entries (kind, status)",
    "CREATE INDEX entries_by_collection ON entries (collection) WHERE collection IS NOT NULL",
    "CREATE INDEX entries_by_session ON entries (session) WHERE session IS NOT NULL",
    # Terms are made in Python and split here on spaces only, which keeps `tl.dot` whole.
    """CREATE VIRTUAL TABLE entry_search USING fts5(
        terms, tokenize = "ascii tokenchars '._:'", detail = none, columnsize = 0
    )""",
    "CREATE VIRTUAL TABLE entry_vocabulary USING fts5vocab(entry_search, row)",
    """CREATE TABLE overrides (
        entry TEXT NOT NULL REFERENCES entries (id),
        session INTEGER NOT NULL,  -- 0 is everywhere
        value TEXT NOT NULL,       -- pinned, evicted, or exempt from the override that holds everywhere
        PRIMARY KEY (entry, session)
    )""",
    """CREATE TABLE memory_actions (
        number INTEGER PRIMARY KEY,
        session INTEGER,
        action TEXT NOT NULL,
        entry TEXT NOT NULL REFERENCES entries (id),
        changes TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE TABLE memory_marks (name TEXT PRIMARY KEY, value NOT NULL)",
    """CREATE TABLE token_samples (
        number INTEGER PRIMARY KEY,
        model TEXT NOT NULL,
        estimated INTEGER NOT NULL,
        reported INTEGER NOT NULL
    )""",
    """CREATE TABLE replay_buffer (
        number INTEGER PRIMARY KEY,
        session INTEGER NOT NULL,
        attempt INTEGER NOT NULL,
        parent INTEGER,
        task TEXT NOT NULL,
        source TEXT NOT NULL,
        gpu TEXT NOT NULL,
        toolchain TEXT NOT NULL,
        state TEXT NOT NULL,
        skill TEXT,
        idea TEXT NOT NULL,
        verdict TEXT NOT NULL,
        message TEXT NOT NULL,
        predicted REAL,
        gain REAL,
        reward REAL NOT NULL,
        reviewed INTEGER NOT NULL DEFAULT 0,
        UNIQUE (session, attempt)
    )""",
    "CREATE INDEX replay_unreviewed ON replay_buffer (source, gpu) WHERE NOT reviewed",
    """CREATE TABLE gains (
        source TEXT NOT NULL,
        gpu TEXT NOT NULL,
        state TEXT NOT NULL,
        kind TEXT NOT NULL,
        after TEXT NOT NULL,  -- the skills that came just before, joined by spaces; empty for any
        skill TEXT NOT NULL,
        trials INTEGER NOT NULL,
        wins INTEGER NOT NULL,
        failures INTEGER NOT NULL,
        foreseen INTEGER NOT NULL,
        log_gain REAL NOT NULL,
        log_upside REAL NOT NULL,
        PRIMARY KEY (source, state, gpu, kind, after, skill)
    )""",
    """CREATE TABLE trained_gains (
        entry TEXT NOT NULL REFERENCES entries (id),  -- which says where they were learned
        source TEXT NOT NULL,
        gpu TEXT NOT NULL,
        state TEXT NOT NULL,
        kind TEXT NOT NULL,
        after TEXT NOT NULL,
        skill TEXT NOT NULL,
        trials INTEGER NOT NULL,
        wins INTEGER NOT NULL,
        failures INTEGER NOT NULL,
        foreseen INTEGER NOT NULL,
        log_gain REAL NOT NULL,
        log_upside REAL NOT NULL,
        PRIMARY KEY (entry, source, state, gpu, kind, after, skill)
    )""",
    """CREATE TABLE revised_priors (
        source TEXT NOT NULL,
        gpu TEXT NOT NULL,
        bottleneck TEXT NOT NULL,
        skill TEXT NOT NULL,
        gain REAL NOT NULL,
        confidence REAL NOT NULL,
        why TEXT NOT NULL,
        PRIMARY KEY (source, gpu, bottleneck, skill)
    )""",
]


def migrate(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
