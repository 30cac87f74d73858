add_layer(cli LINKS server load absl::strings lib::edit)
add_subdirectory(program)
