add_layer(manifest LINKS store scan s3)
