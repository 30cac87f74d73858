# Arrow and the AWS SDK bring in dozens of libraries, so only this module links them, and it is
# loaded on first use.
add_library(colonnade_s3 MODULE arrow_objects.cc)
target_include_directories(colonnade_s3 PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(colonnade_s3 PRIVATE lib::arrow)
# It only passes calls on.
target_compile_options(colonnade_s3 PRIVATE -O1)
target_link_options(colonnade_s3 PRIVATE LINKER:--no-undefined)
set_target_properties(colonnade_s3 PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colonnade
  INSTALL_RPATH $ORIGIN
  BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(s3 colonnade_s3)
