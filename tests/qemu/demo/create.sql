-- SPDX-License-Identifier: GPL-2.0
-- A mail store of about 50 MB. Arithmetic stands in for random(), so that every
-- build has the same rows.
PRAGMA journal_mode = OFF;

CREATE TABLE contacts (id INTEGER PRIMARY KEY, name TEXT, address TEXT, notes TEXT);
CREATE TABLE messages (id INTEGER PRIMARY KEY, sender INTEGER, sent INTEGER, subject TEXT, body TEXT);
CREATE TABLE attachments (id INTEGER PRIMARY KEY, message INTEGER, type TEXT, content BLOB);

INSERT INTO contacts
SELECT value, 'Contact ' || value, 'contact' || value || '@example.org', printf('%.300c', 'n')
FROM generate_series(1, 8000);

INSERT INTO messages
SELECT value, 1 + value * 7919 % 8000, 1700000000 + value * 600, 'Subject ' || (value * 31 % 5000),
       printf('%.*c', 200 + value * 37 % 500, 'b')
FROM generate_series(1, 60000);

INSERT INTO attachments
SELECT value, 1 + value * 104729 % 60000, CASE value % 3 WHEN 0 THEN 'pdf' WHEN 1 THEN 'png' ELSE 'zip' END,
       zeroblob(6000 + value * 613 % 20000)
FROM generate_series(1, 900);

CREATE INDEX contacts_by_address ON contacts (address);
CREATE INDEX messages_by_sender ON messages (sender);
CREATE INDEX messages_by_subject ON messages (subject);
CREATE INDEX attachments_by_message ON attachments (message);
