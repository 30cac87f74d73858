add_layer(serdes LINKS load re2::re2)
