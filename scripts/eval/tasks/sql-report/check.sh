cat "$TASK/start/schema.sql" - report.sql > check.sql <<'END'
INSERT INTO customers VALUES (1, 'Cy'), (2, 'Al'), (3, 'Bo');
INSERT INTO orders VALUES (1, 1, 5, 'paid'), (2, 1, 5, 'paid'), (3, 1, 9, 'open'), (4, 2, 7, 'open');
INSERT INTO addresses VALUES (1, 'Oslo'), (1, 'Rome');
END
test "$(sqlite3 -batch -list -noheader < check.sql)" = "$(printf 'Al|0\nBo|0\nCy|10')"
