add_layer(external LINKS load streams)
