CREATE TABLE calls (
    id INTEGER PRIMARY KEY, at REAL NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL,
    scope TEXT NOT NULL, outcome TEXT NOT NULL
);
INSERT INTO calls VALUES (1, 1784538000.0, 'files', 'list', 'chat', 'completed');
PRAGMA user_version=1;
