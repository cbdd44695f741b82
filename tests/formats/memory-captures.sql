CREATE TABLE captures (turn INTEGER PRIMARY KEY, problem TEXT NOT NULL DEFAULT '');
INSERT INTO captures VALUES (1, 'The utility model did not answer in time.');
PRAGMA user_version=1;
