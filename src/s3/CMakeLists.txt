add_layer(s3 LINKS base)
add_subdirectory(module)
