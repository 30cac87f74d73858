# Arrow Flight brings in some 150 libraries, so only this module links it, and a server loads the
# module when a client first needs it. It links no layer: ../bridge.h is all that the two share.
import_library(grpc++ grpcpp/server_builder.h)
import_library(grpc grpc/grpc.h)
import_library(gpr grpc/support/log.h)

add_module(colonnade_flight
  lib::arrow_flight_sql lib::arrow_flight lib::arrow lib::grpc++ lib::grpc lib::gpr
  absl::log_globals absl::status absl::strings)
