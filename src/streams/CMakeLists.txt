add_layer(streams LINKS tables filters)
