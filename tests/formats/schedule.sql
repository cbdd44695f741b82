CREATE TABLE slots (
    job TEXT NOT NULL, day TEXT NOT NULL, at REAL NOT NULL, outcome TEXT NOT NULL,
    turn TEXT NOT NULL DEFAULT '', error TEXT NOT NULL DEFAULT '', PRIMARY KEY (job, day)
);
INSERT INTO slots VALUES ('maintenance', '2027-03-10', 1804669200.0, 'held', '7', '');
PRAGMA user_version=1;
