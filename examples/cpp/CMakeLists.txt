cmake_minimum_required(VERSION 3.20)
project(Flights LANGUAGES CXX)

find_package(Colonnade 0.1 REQUIRED)

add_executable(flights flights.cc)
target_link_libraries(flights PRIVATE Colonnade::Colonnade)
