find_program(NPM npm REQUIRED)

# The console is built in a copy of web/, so that the packages for linting and testing it there are
# neither needed nor disturbed.
set(web ${PROJECT_SOURCE_DIR}/web)
set(copy ${CMAKE_CURRENT_BINARY_DIR}/web)
set(pack ${copy}/dist/console.pack)
file(MAKE_DIRECTORY ${copy})

set(package_files ${web}/package.json ${web}/package-lock.json ${web}/.npmrc)
add_custom_command(OUTPUT ${copy}/installed DEPENDS ${package_files} WORKING_DIRECTORY ${copy}
  COMMENT "Installing the console's packages"
  COMMAND ${CMAKE_COMMAND} -E copy ${package_files} .
  COMMAND ${NPM} ci --omit=dev --prefer-offline --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed)

set(top_files ${web}/index.html ${web}/tsconfig.json ${web}/vite.config.ts)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/* ${web}/tools/*)
add_custom_command(OUTPUT ${pack} DEPENDS ${copy}/installed ${top_files} ${web_sources}
  WORKING_DIRECTORY ${copy}
  COMMENT "Bundling the console"
  COMMAND ${CMAKE_COMMAND} -E rm -rf src tools
  COMMAND ${CMAKE_COMMAND} -E copy ${top_files} .
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/src src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/tools tools
  COMMAND ${NPM} run --silent build)

add_layer(console LINKS service lib::z)
target_sources(console PRIVATE ${pack})
set_source_files_properties(pack.cc PROPERTIES
  OBJECT_DEPENDS ${pack} COMPILE_DEFINITIONS CONSOLE_PACK="${pack}"
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
