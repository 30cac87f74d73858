add_layer(tablespace_sqlite LINKS tablespace_format lib::sqlite3)
