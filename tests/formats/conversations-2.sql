PRAGMA user_version = 2;
CREATE TABLE conversations (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, setup TEXT NOT NULL, updated_at REAL NOT NULL,
    title TEXT NOT NULL, folded_title TEXT NOT NULL,
    archived INTEGER NOT NULL DEFAULT 0, context_after INTEGER NOT NULL DEFAULT 0
);
INSERT INTO conversations (id, kind, setup, updated_at, title, folded_title, archived, context_after) VALUES ('0a1b2c3d', 'chat', '{"text": "A draft", "agent": "codex", "workspace": "/notes", "permission": "ask", "mode": "agent", "options": {}, "attachments": [], "extra_folders": [], "export_folders": []}', 1800000000.0, 'Kyoto', 'kyoto', 0, 0);
CREATE INDEX conversations_by_time ON conversations (archived, updated_at);
CREATE TABLE turn_numbers (last INTEGER NOT NULL);
INSERT INTO turn_numbers (last) VALUES (1);
CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    started_at REAL NOT NULL, prompt TEXT NOT NULL, ended INTEGER NOT NULL DEFAULT 0
);
INSERT INTO turns (id, conversation, started_at, prompt, ended) VALUES (1, '0a1b2c3d', 1800000000.0, 'When do they open?', 1);
CREATE INDEX turns_of_conversation ON turns (conversation, id);
CREATE INDEX turns_by_time ON turns (started_at);
CREATE TABLE events (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, batch TEXT NOT NULL
);
INSERT INTO events (turn, batch) VALUES (1, '[{"type": "turn_started", "request": {"text": "When do they open?", "agent": "codex", "workspace": "/notes", "permission": "ask", "mode": "agent", "options": {}, "attachments": [{"kind": "note", "label": "Kyoto.md", "text": "Go in April.", "path": "Kyoto.md", "mime": ""}], "extra_folders": [], "export_folders": []}, "at": 1800000000.0}, {"type": "tool_updated", "call": {"id": "c1", "kind": "read", "title": "Read Kyoto.md", "status": "completed", "paths": [], "command": "", "cwd": "", "diffs": [], "output": "", "sandboxed": false}}, {"type": "text_arrived", "text": "寺庙 open at nine."}, {"type": "turn_ended", "outcome": "completed", "at": 1800000003.0, "error": "", "next_step": "", "interrupted": false}]');
CREATE INDEX events_of_turn ON events (turn);
CREATE VIRTUAL TABLE turn_text USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
INSERT INTO turn_text (rowid, text) VALUES (1, 'When do they open?
 寺  庙  open at nine.');
CREATE TRIGGER forget_text AFTER DELETE ON turns
BEGIN DELETE FROM turn_text WHERE rowid = old.id; END;
CREATE TABLE queue (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position INTEGER NOT NULL, request TEXT NOT NULL
);
INSERT INTO queue (id, conversation, position, request) VALUES ('q1', '0a1b2c3d', 1, '{"text": "Add prices", "agent": "codex", "workspace": "/notes", "permission": "ask", "mode": "agent", "options": {}, "attachments": [], "extra_folders": [], "export_folders": []}');
CREATE TABLE sessions (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    agent TEXT NOT NULL, id TEXT NOT NULL, cwd TEXT NOT NULL, seen_turn INTEGER NOT NULL,
    instructions TEXT NOT NULL, PRIMARY KEY (conversation, agent)
);
INSERT INTO sessions (conversation, agent, id, cwd, seen_turn, instructions) VALUES ('0a1b2c3d', 'codex', 'thread-1', '/notes', 1, '');
ALTER TABLE conversations ADD last_turn INTEGER NOT NULL DEFAULT 0;
UPDATE conversations SET last_turn =
    coalesce((SELECT max(id) FROM turns WHERE conversation = conversations.id), 0);
DROP INDEX conversations_by_time;
CREATE INDEX conversations_in_order ON conversations (archived, last_turn);
CREATE TABLE index_sweep (state TEXT NOT NULL);
INSERT INTO index_sweep VALUES ('done');
CREATE TRIGGER ask_for_sweep AFTER DELETE ON turns
BEGIN UPDATE index_sweep SET state = 'due'; END;
