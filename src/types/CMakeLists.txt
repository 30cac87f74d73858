add_layer(types LINKS base absl::strings FastFloat::fast_float)
