add_layer(cli LINKS api load hbase_shell hql absl::strings CLI11::CLI11 lib::edit)

add_executable(colonnade $<TARGET_OBJECTS:cli>)
target_link_libraries(colonnade PRIVATE cli)
set_source_files_properties(main.cc PROPERTIES
  COMPILE_DEFINITIONS COLONNADE_VERSION="${PROJECT_VERSION}"
  # Optimising the argument parser would triple its compile time to save microseconds.
  COMPILE_OPTIONS -O1
  SKIP_PRECOMPILE_HEADERS ON)
