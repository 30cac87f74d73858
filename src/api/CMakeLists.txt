add_layer(api LINKS arrow_io filters)
