add_subdirectory(wire)
add_subdirectory(client)
add_subdirectory(shells)
add_subdirectory(host)
