add_layer(external LINKS serdes streams s3 absl::strings)
