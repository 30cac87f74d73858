add_layer(columns LINKS types lib::roaring)
