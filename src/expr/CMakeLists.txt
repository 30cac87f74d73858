add_layer(expr LINKS types re2::re2)
