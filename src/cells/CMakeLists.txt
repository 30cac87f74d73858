add_layer(cells LINKS store)
