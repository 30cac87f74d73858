# A layer is one folder and one library. It may use only the layers that it links.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi)
# GCC's default at -O2 gives up on any loop whose length it does not know.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
add_link_options(LINKER:--as-needed)
# The program and the shared library are linked from the same objects. Nothing in them can be
# replaced at load time, so calls are as direct as in a program alone.
add_compile_options(-fPIC -fno-semantic-interposition)

# Parsing the standard library is most of the cost of a small file, so it is done once.
add_library(common_headers OBJECT ${CMAKE_CURRENT_LIST_DIR}/common_headers.cc)
target_link_libraries(common_headers PUBLIC fmt::fmt)
target_precompile_headers(common_headers PRIVATE
  <algorithm> <atomic> <chrono> <condition_variable> <filesystem> <functional> <map> <memory>
  <mutex> <optional> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
  <fmt/format.h>)

# add_layer(NAME [OWN_HEADERS header...] LINKS target...) builds the sources of the current folder.
# OWN_HEADERS replaces the common precompiled headers.
function(add_layer name)
  cmake_parse_arguments(layer "" "" "LINKS;OWN_HEADERS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(${name} STATIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common_headers.cc ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PUBLIC fmt::fmt ${layer_LINKS})
  if(layer_OWN_HEADERS)
    target_precompile_headers(${name} PRIVATE ${layer_OWN_HEADERS})
  else()
    target_precompile_headers(${name} REUSE_FROM common_headers)
  endif()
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
  # Optimising test code costs more time than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()
