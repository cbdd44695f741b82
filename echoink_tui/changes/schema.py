"""The tables of `changes.sqlite`. Paths are blobs, since a file name need not be Unicode."""

FILE_NAME = "changes.sqlite"

MIGRATIONS = [
    """
    CREATE TABLE contents (
        key BLOB NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (key, part)
    );

    -- The mirror: every tracked folder as it was last seen.
    CREATE TABLE files (
        folder BLOB NOT NULL, name BLOB NOT NULL,
        mode INTEGER NOT NULL, key BLOB NOT NULL, stamp INTEGER NOT NULL,
        PRIMARY KEY (folder, name)
    ) WITHOUT ROWID;
    CREATE TABLE folders (path BLOB PRIMARY KEY, signature BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE roots (path BLOB PRIMARY KEY, used REAL NOT NULL) WITHOUT ROWID;

    -- Turns that have not been settled, and what the mirror saw change since they began.
    CREATE TABLE running (
        turn TEXT PRIMARY KEY, conversation TEXT NOT NULL, label TEXT NOT NULL,
        began REAL NOT NULL, roots TEXT NOT NULL, since INTEGER NOT NULL
    );
    CREATE TABLE sightings (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL, at REAL NOT NULL,
        old_mode INTEGER, old_key BLOB, new_mode INTEGER, new_key BLOB
    );

    CREATE TABLE records (
        id INTEGER PRIMARY KEY AUTOINCREMENT, turn TEXT UNIQUE, kind TEXT NOT NULL,
        conversation TEXT NOT NULL, label TEXT NOT NULL, at REAL NOT NULL,
        pending INTEGER NOT NULL DEFAULT 0, part_of TEXT NOT NULL DEFAULT '',
        rewound INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX records_of_conversation ON records (conversation);
    CREATE INDEX records_in_order ON records (at);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        path BLOB NOT NULL, origin BLOB NOT NULL,
        old_mode INTEGER, old_key BLOB, new_mode INTEGER, new_key BLOB,
        owner TEXT NOT NULL, tangled INTEGER NOT NULL, implied INTEGER NOT NULL,
        added INTEGER NOT NULL, removed INTEGER NOT NULL,
        reverted TEXT NOT NULL DEFAULT '', kept TEXT NOT NULL DEFAULT '',
        told TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX changes_of_record ON changes (record);
    CREATE INDEX changes_of_path ON changes (path);
    CREATE INDEX renames ON changes (origin) WHERE origin != x'';

    -- What an undo or a redo did to `changes.reverted`.
    CREATE TABLE marks (
        record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
        was TEXT NOT NULL, now TEXT NOT NULL
    );
    CREATE INDEX marks_of_record ON marks (record);
    CREATE INDEX marks_of_change ON marks (change);
    """,
    "ALTER TABLE sightings ADD COLUMN doubt REAL NOT NULL DEFAULT 0;",
]
