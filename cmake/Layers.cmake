# A layer is one folder and one library. It may use only the layers that it links.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi)
# GCC's default at -O2 gives up on any loop whose length it does not know.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
# A fused multiply-add rounds once, so answers would depend on which loop the CPU chose.
add_compile_options(-ffp-contract=off)
add_link_options(LINKER:--as-needed)
# The program and the shared library are linked from the same objects. Nothing in them can be
# replaced at load time, so calls are as direct as in a program alone.
add_compile_options(-fPIC -fno-semantic-interposition)

# Small files spend most of their time on the same templates, so several are compiled as one. Private
# names must therefore differ within a folder.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 6)
# GCC takes a source that a batch includes for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Parsing the standard library is most of the cost of a small file, so it is done once.
add_library(common_headers OBJECT ${CMAKE_CURRENT_LIST_DIR}/common_headers.cc)
target_link_libraries(common_headers PUBLIC fmt::fmt)
target_precompile_headers(common_headers PRIVATE
  <algorithm> <atomic> <chrono> <condition_variable> <filesystem> <functional> <map> <memory>
  <mutex> <optional> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
  <fmt/format.h>)

# add_layer(NAME [SUBFOLDERS] [OWN_HEADERS header...] LINKS target...) builds the sources of the
# current folder. SUBFOLDERS adds theirs, for a layer that is sorted by subject.
# OWN_HEADERS replaces the common precompiled headers.
function(add_layer name)
  cmake_parse_arguments(layer "SUBFOLDERS" "" "LINKS;OWN_HEADERS" ${ARGN})
  set(patterns *.cc)
  if(layer_SUBFOLDERS)
    list(APPEND patterns */*.cc)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} STATIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common_headers.cc ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PUBLIC fmt::fmt ${layer_LINKS})
  if(layer_OWN_HEADERS)
    target_precompile_headers(${name} PRIVATE ${layer_OWN_HEADERS})
  else()
    target_precompile_headers(${name} REUSE_FROM common_headers)
  endif()
endfunction()

function(place_as_module name)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colonnade
    INSTALL_RPATH $ORIGIN
    BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# add_module(NAME target...) builds the sources of the current folder as a library that is loaded on
# first use. It links no layer.
function(add_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(${name} MODULE ${sources})
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE ${ARGN})
  # It only passes calls on.
  target_compile_options(${name} PRIVATE -O1)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  place_as_module(${name})
endfunction()

# add_layer_test(NAME target...) builds tests/NAME/*.cc as NAME_test.
function(add_layer_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  target_link_options(${name}_test PRIVATE LINKER:-rpath,${PROJECT_BINARY_DIR}/lib/colonnade)
  # Optimising test code costs more time than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

add_custom_target(generated_headers)

# add_thrift(NAME FILE) builds the code that Thrift's compiler makes of FILE. Its headers are
# included as "NAME/...".
function(add_thrift name file)
  set(folder ${PROJECT_BINARY_DIR}/generated/${name})
  cmake_path(GET file STEM stem)
  file(STRINGS ${file} services REGEX "^service ")
  list(TRANSFORM services REPLACE "^service ([A-Za-z0-9_]+).*" "${folder}/\\1.cpp")
  set(sources ${folder}/${stem}_types.cpp ${services})
  add_custom_command(OUTPUT ${sources} DEPENDS ${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${THRIFT_COMPILER} -out ${folder}
      --gen cpp:no_skeleton,moveable_types,no_default_operators,pure_enums
      ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  add_custom_target(${name}_code DEPENDS ${sources})
  add_dependencies(generated_headers ${name}_code)
  add_library(${name} STATIC ${sources})
  add_dependencies(${name} ${name}_code)
  target_include_directories(${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(${name} PUBLIC lib::thrift)
  # It is long and only calls the library, so further optimising would gain nothing.
  target_compile_options(${name} PRIVATE -O1 -w)
endfunction()
