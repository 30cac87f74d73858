add_layer(remote_wire LINKS net types sql_parse)
