# Linking the layers of these sources would build the store and the tables too, which no target uses.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB parsers CONFIGURE_DEPENDS ${src}/hql/parse/*.cc ${src}/filters/*.cc)
list(REMOVE_ITEM parsers ${src}/filters/filtered_read.cc)
list(APPEND parsers
  ${src}/cells/row_format.cc
  ${src}/cells/schema.cc
  ${src}/hbase_rules/families.cc
  ${src}/hbase_rules/names.cc
  ${src}/hbase_shell/lexer.cc
  ${src}/hbase_shell/parser.cc
  ${src}/hbase_shell/variables.cc)
file(GLOB targets CONFIGURE_DEPENDS ../*.cc)
list(FILTER targets EXCLUDE REGEX _test.cc$)

add_executable(fuzzer main.cc ${targets} ${parsers})
foreach(source IN LISTS targets parsers)
  cmake_path(GET source PARENT_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(fuzzer PROPERTIES UNITY_BUILD_MODE GROUP)
target_precompile_headers(fuzzer REUSE_FROM common_headers)
target_include_directories(fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_source_files_properties(../target.cc PROPERTIES
  COMPILE_DEFINITIONS FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(fuzzer PRIVATE columns remote_wire thrift_io absl::flat_hash_map re2::re2)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
