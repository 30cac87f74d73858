cmake_minimum_required(VERSION 3.29)
project(Colonnade VERSION 0.3.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
enable_testing()

add_subdirectory(src)
add_subdirectory(tests)
add_subdirectory(bench)
include(cmake/Install.cmake)
