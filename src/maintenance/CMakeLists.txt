add_subdirectory(moment)
add_subdirectory(check)
add_subdirectory(backup)
