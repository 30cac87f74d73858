add_layer(types LINKS base absl::strings absl::time FastFloat::fast_float)
