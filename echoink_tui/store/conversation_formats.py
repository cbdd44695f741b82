"""The tables of `conversations.sqlite`. Each script takes it to the next format."""

FORMATS = [
    """
    CREATE TABLE conversations (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, setup TEXT NOT NULL, updated_at REAL NOT NULL,
        title TEXT NOT NULL, folded_title TEXT NOT NULL,
        archived INTEGER NOT NULL DEFAULT 0, context_after INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX conversations_by_time ON conversations (archived, updated_at);
    CREATE TABLE turn_numbers (last INTEGER NOT NULL);
    INSERT INTO turn_numbers VALUES (0);
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY,
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        started_at REAL NOT NULL, prompt TEXT NOT NULL, ended INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX turns_of_conversation ON turns (conversation, id);
    CREATE INDEX turns_by_time ON turns (started_at);
    CREATE TABLE events (
        turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, batch TEXT NOT NULL
    );
    CREATE INDEX events_of_turn ON events (turn);
    CREATE VIRTUAL TABLE turn_text USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
    CREATE TRIGGER forget_text AFTER DELETE ON turns
    BEGIN DELETE FROM turn_text WHERE rowid = old.id; END;
    CREATE TABLE queue (
        id TEXT PRIMARY KEY,
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        position INTEGER NOT NULL, request TEXT NOT NULL
    );
    CREATE TABLE sessions (
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        agent TEXT NOT NULL, id TEXT NOT NULL, cwd TEXT NOT NULL, seen_turn INTEGER NOT NULL,
        instructions TEXT NOT NULL, PRIMARY KEY (conversation, agent)
    );
    """,
    # Turn numbers order the conversations, since the clock may be set back.
    """
    ALTER TABLE conversations ADD last_turn INTEGER NOT NULL DEFAULT 0;
    UPDATE conversations SET last_turn =
        coalesce((SELECT max(id) FROM turns WHERE conversation = conversations.id), 0);
    DROP INDEX conversations_by_time;
    CREATE INDEX conversations_in_order ON conversations (archived, last_turn);
    CREATE TABLE index_sweep (state TEXT NOT NULL);
    INSERT INTO index_sweep VALUES ('done');
    CREATE TRIGGER ask_for_sweep AFTER DELETE ON turns
    BEGIN UPDATE index_sweep SET state = 'due'; END;
    """,
]
