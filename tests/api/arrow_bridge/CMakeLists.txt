cmake_minimum_required(VERSION 3.20)
project(ArrowBridge LANGUAGES CXX)

find_package(Colonnade REQUIRED)

add_library(arrow_bridge MODULE arrow_bridge.cc)
target_link_libraries(arrow_bridge PRIVATE Colonnade::Colonnade)
