# Arrow Flight brings in some 150 libraries, so only this module links it, and a server loads the
# module when a client first needs it. It links no layer: ../bridge.h is all that the two share.
import_library(grpc++ grpcpp/server_builder.h)
import_library(grpc grpc/grpc.h)
import_library(gpr grpc/support/log.h)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(colonnade_flight MODULE ${sources})
target_include_directories(colonnade_flight PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(colonnade_flight PRIVATE
  lib::arrow_flight_sql lib::arrow_flight lib::arrow lib::grpc++ lib::grpc lib::gpr
  absl::log_globals absl::status absl::strings)
# It only passes calls on.
target_compile_options(colonnade_flight PRIVATE -O1)
target_link_options(colonnade_flight PRIVATE LINKER:--no-undefined)
set_target_properties(colonnade_flight PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colonnade
  INSTALL_RPATH $ORIGIN
  BUILD_WITH_INSTALL_RPATH ON)
