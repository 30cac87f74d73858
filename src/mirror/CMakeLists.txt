add_layer(mirror LINKS cells manifest)
