add_layer(api LINKS tablespace_versions arrow_io filters)
