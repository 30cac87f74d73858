add_layer(types LINKS base FastFloat::fast_float)
