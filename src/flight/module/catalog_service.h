#pragma once

#include <arrow/flight/sql/server.h>

#include "flight/module/calls.h"

namespace colonnade::flight {

namespace sql = arrow::flight::sql;

// Flight SQL's questions about the server and its tables. A database is a schema, and there are no
// catalogs.
class CatalogService : public sql::FlightSqlServerBase {
 public:
  using Context = const af::ServerCallContext&;
  using Descriptor = const af::FlightDescriptor&;
  using Info = arrow::Result<std::unique_ptr<af::FlightInfo>>;
  using Stream = arrow::Result<std::unique_ptr<af::FlightDataStream>>;

  explicit CatalogService(const std::string& version);

  Info GetFlightInfoCatalogs(Context, Descriptor descriptor) override;
  Info GetFlightInfoSchemas(Context, const sql::GetDbSchemas&, Descriptor descriptor) override;
  Info GetFlightInfoTables(Context, const sql::GetTables& command, Descriptor descriptor) override;
  Info GetFlightInfoTableTypes(Context, Descriptor descriptor) override;
  Info GetFlightInfoXdbcTypeInfo(Context, const sql::GetXdbcTypeInfo&,
                                 Descriptor descriptor) override;
  Info GetFlightInfoPrimaryKeys(Context, const sql::GetPrimaryKeys&,
                                Descriptor descriptor) override;

  Stream DoGetCatalogs(Context) override;
  Stream DoGetDbSchemas(Context context, const sql::GetDbSchemas& command) override;
  Stream DoGetTables(Context context, const sql::GetTables& command) override;
  Stream DoGetTableTypes(Context) override;
  Stream DoGetXdbcTypeInfo(Context context, const sql::GetXdbcTypeInfo& command) override;
  Stream DoGetPrimaryKeys(Context context, const sql::GetPrimaryKeys& command) override;
};

}  // namespace colonnade::flight
