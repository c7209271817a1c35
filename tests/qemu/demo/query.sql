-- SPDX-License-Identifier: GPL-2.0
-- What a mail program might ask as it starts. Each query reaches the file its
-- own way: through indexes, by a scan of a table, and along overflow pages.
.mode column

SELECT name, count(*) AS messages, sum(length(body)) AS characters
FROM contacts JOIN messages ON sender = contacts.id
WHERE address GLOB 'contact12*'
GROUP BY name ORDER BY characters DESC, name LIMIT 3;

SELECT count(*) AS long_messages FROM messages WHERE id > 36000 AND length(body) > 600;

SELECT type, count(*) AS attachments, sum(length(hex(content))) / 2 AS bytes
FROM attachments WHERE id <= 450 GROUP BY type;
