add_layer(service LINKS api net)
