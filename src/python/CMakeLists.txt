# The module colonnade._native. -DPython_EXECUTABLE chooses the Python that it is built for.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
# nanobind is only sources, so the toolchain's copy serves any Python.
file(GLOB nanobind_folders $ENV{COLONNADE_TOOLCHAIN}/lib/python3.*/site-packages/nanobind/cmake)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folders} ${Python_SITELIB}/nanobind/cmake)

set(package ${PROJECT_BINARY_DIR}/python/colonnade)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
nanobind_add_module(colonnade_python NOMINSIZE NOSTRIP PROTECT_STACK NB_SUPPRESS_WARNINGS
  NB_DOMAIN colonnade ${sources})
target_link_libraries(colonnade_python PRIVATE remote_client hbase_rules simdjson::simdjson)
target_link_options(colonnade_python PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(colonnade_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  INSTALL_RPATH $ORIGIN/../../lib/colonnade
  BUILD_WITH_INSTALL_RPATH ON
  UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

# With links to the sources beside the module, the folder can be imported, and an edit needs no build.
file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/colonnade/*)
list(FILTER entries EXCLUDE REGEX /__pycache__$)
file(MAKE_DIRECTORY ${package})
foreach(entry ${entries})
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()
