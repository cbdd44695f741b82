BEGIN TRANSACTION;
CREATE TABLE reminders (
        id TEXT PRIMARY KEY, rule TEXT NOT NULL, prompt BLOB NOT NULL, last_slot TEXT NOT NULL
    );
INSERT INTO "reminders" VALUES('253d17a2cd4212bd','{"id": "253d17a2cd4212bd", "repeat": "weekly", "since": 1804683900.0, "at": "21:30", "days": ["wed"], "minutes": 0, "wake_agent": false, "enabled": true, "prompt": ""}',X'4563686F496E6B00018C85A77C732E00E56D68D20952AD5FB321B20E210577F1B470AE65EB23898581AF1A6E3D34CECD','2027-03-03 21:30:00');
COMMIT;
PRAGMA user_version=1;
