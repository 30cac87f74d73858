add_layer(columns LINKS types hwy::hwy_contrib lib::roaring)
