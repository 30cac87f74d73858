add_layer(net LINKS base)
