# The shared library, and what `cmake --install` lays out:
#
#   bin/colonnade, include/colonnade/, lib/libcolonnade.so, lib/cmake/Colonnade/
#   lib/colonnade/    the libraries that those need, apart from the C library
#
# Every path is relative, so the folder can be moved.

include(CMakePackageConfigHelpers)

# It has no code of its own: the objects are those that the program is linked from.
add_library(colonnade_library SHARED ${CMAKE_CURRENT_LIST_DIR}/common_headers.cc)
target_link_libraries(colonnade_library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,remote_client>)
# It is never unloaded, since the thread that releases buffers may outlast every call.
target_link_options(colonnade_library PRIVATE LINKER:-z,nodelete
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_compile_features(colonnade_library INTERFACE cxx_std_20)
target_include_directories(colonnade_library INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(colonnade_library PROPERTIES
  OUTPUT_NAME colonnade
  EXPORT_NAME Colonnade
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map
  INSTALL_RPATH $ORIGIN/colonnade)
set_target_properties(colonnade PROPERTIES INSTALL_RPATH $ORIGIN/../lib/colonnade)
# Otherwise CMake reserves room with empty entries, which make the loader search the working folder.
# The compiler adds its own folder, where an uninstalled build finds its libraries.
set_target_properties(colonnade colonnade_library PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

# A process has one C++ runtime, and a program built with an older compiler would otherwise load
# its own, which lacks what the library needs.
target_link_libraries(colonnade_library INTERFACE
  $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/colonnade/libstdc++.so.6>)

install(TARGETS colonnade_library EXPORT Colonnade RUNTIME_DEPENDENCY_SET needed DESTINATION lib)
install(TARGETS colonnade RUNTIME_DEPENDENCY_SET needed DESTINATION bin)
set(modules colonnade_flight colonnade_orc colonnade_s3)
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET needed DESTINATION lib/colonnade)
if(POLICY CMP0207)
  # Or each library's path gets a warning.
  install(CODE "cmake_policy(SET CMP0207 NEW)" ALL_COMPONENTS)
endif()
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/colonnade POST_EXCLUDE_REGEXES "^(/usr)?/lib")
install(DIRECTORY include/colonnade DESTINATION include)
set(console_licences ${PROJECT_BINARY_DIR}/src/console/web/dist/assets/licences.txt)
install(FILES ${console_licences} DESTINATION licenses/console)

# The compiled part of the wheel: the module, with the program and the libraries in folders beside it.
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS colonnade_python RUNTIME_DEPENDENCY_SET wheel_needs DESTINATION . ${in_wheel})
install(TARGETS colonnade RUNTIME_DEPENDENCY_SET wheel_needs DESTINATION bin ${in_wheel})
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET wheel_needs DESTINATION lib/colonnade ${in_wheel})
install(FILES ${console_licences} DESTINATION licenses/console ${in_wheel})
# A process must have one unwinder, which is the system's.
install(RUNTIME_DEPENDENCY_SET wheel_needs DESTINATION lib/colonnade ${in_wheel}
  PRE_EXCLUDE_REGEXES ^libgcc_s POST_EXCLUDE_REGEXES "^(/usr)?/lib")

install(EXPORT Colonnade NAMESPACE Colonnade:: FILE ColonnadeConfig.cmake
  DESTINATION lib/cmake/Colonnade)
write_basic_package_version_file(ColonnadeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ColonnadeConfigVersion.cmake DESTINATION lib/cmake/Colonnade)
