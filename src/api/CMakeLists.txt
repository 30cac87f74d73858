add_layer(api LINKS node arrow_io filters)
