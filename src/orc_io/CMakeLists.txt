add_layer(orc_io LINKS formats absl::strings absl::time lib::orc)
