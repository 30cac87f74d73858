add_layer(manifest LINKS store scan)
