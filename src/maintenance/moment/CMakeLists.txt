add_layer(maintenance_moment LINKS service s3)
