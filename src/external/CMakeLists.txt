add_layer(external LINKS serdes streams)
