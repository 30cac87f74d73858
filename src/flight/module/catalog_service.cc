#include "flight/module/catalog_service.h"

#include <arrow/array/builder_base.h>
#include <arrow/ipc/writer.h>
#include <arrow/scalar.h>
#include <arrow/util/config.h>

namespace colonnade::flight {
namespace {

using Info = CatalogService::Info;
using Stream = CatalogService::Stream;
using sql::SqlSchema;

// A listing's ticket is its command.
Info ListingInfo(const std::shared_ptr<arrow::Schema>& schema,
                 const af::FlightDescriptor& descriptor) {
  af::FlightEndpoint endpoint;
  endpoint.ticket.ticket = descriptor.cmd;
  ARROW_ASSIGN_OR_RAISE(auto info, af::FlightInfo::Make(*schema, descriptor, {endpoint}, -1, -1));
  return std::make_unique<af::FlightInfo>(std::move(info));
}

Stream Listing(const std::shared_ptr<arrow::Schema>& schema,
               const std::function<std::vector<Record>()>& list) {
  return Guarded([&]() -> Stream {
    const std::vector<Record> records = list();
    arrow::ArrayVector columns;
    for (const auto& field : schema->fields()) {
      const auto builder = Require(arrow::MakeBuilder(field->type()));
      for (const Record& record : records) {
        const auto text = record.find(field->name());
        Require(text == record.end() ? builder->AppendNull()
                                     : builder->AppendScalar(*Require(
                                           arrow::Scalar::Parse(field->type(), text->second))));
      }
      columns.push_back(Require(builder->Finish()));
    }
    return std::make_unique<af::RecordBatchStream>(Require(arrow::RecordBatchReader::Make(
        {arrow::RecordBatch::Make(schema, std::ssize(records), columns)}, schema)));
  });
}

const std::shared_ptr<arrow::Schema>& TablesSchema(const sql::GetTables& command) {
  return command.include_schema ? SqlSchema::GetTablesSchemaWithIncludedSchema()
                                : SqlSchema::GetTablesSchema();
}

bool NamesCatalog(const std::optional<std::string>& catalog) {
  return catalog && !catalog->empty();
}

}  // namespace

CatalogService::CatalogService(const std::string& version) {
  using Options = sql::SqlInfoOptions;
  const sql::SqlInfoResultMap facts = {
      {Options::FLIGHT_SQL_SERVER_NAME, std::string("Colonnade")},
      {Options::FLIGHT_SQL_SERVER_VERSION, version},
      {Options::FLIGHT_SQL_SERVER_ARROW_VERSION, std::string(ARROW_VERSION_STRING)},
      {Options::FLIGHT_SQL_SERVER_READ_ONLY, false},
      {Options::FLIGHT_SQL_SERVER_SQL, true},
      {Options::FLIGHT_SQL_SERVER_SUBSTRAIT, false},
      {Options::FLIGHT_SQL_SERVER_TRANSACTION, int32_t{Options::SQL_SUPPORTED_TRANSACTION_NONE}},
      {Options::FLIGHT_SQL_SERVER_CANCEL, true},
      {Options::FLIGHT_SQL_SERVER_BULK_INGESTION, true},
      {Options::FLIGHT_SQL_SERVER_INGEST_TRANSACTIONS_SUPPORTED, false},
      {Options::SQL_DDL_CATALOG, false},
      {Options::SQL_DDL_SCHEMA, true},
      {Options::SQL_DDL_TABLE, true},
      {Options::SQL_IDENTIFIER_CASE, int32_t{Options::SQL_CASE_SENSITIVITY_CASE_INSENSITIVE}},
      {Options::SQL_IDENTIFIER_QUOTE_CHAR, std::string("`")},
      {Options::SQL_QUOTED_IDENTIFIER_CASE,
       int32_t{Options::SQL_CASE_SENSITIVITY_CASE_INSENSITIVE}},
      {Options::SQL_ALL_TABLES_ARE_SELECTABLE, true},
      {Options::SQL_SEARCH_STRING_ESCAPE, std::string("\\")},
      {Options::SQL_TRANSACTIONS_SUPPORTED, false},
  };
  for (const auto& [id, fact] : facts) RegisterSqlInfo(id, fact);
}

Info CatalogService::GetFlightInfoCatalogs(Context, Descriptor descriptor) {
  return ListingInfo(SqlSchema::GetCatalogsSchema(), descriptor);
}

Info CatalogService::GetFlightInfoSchemas(Context, const sql::GetDbSchemas&,
                                          Descriptor descriptor) {
  return ListingInfo(SqlSchema::GetDbSchemasSchema(), descriptor);
}

Info CatalogService::GetFlightInfoTables(Context, const sql::GetTables& command,
                                         Descriptor descriptor) {
  return ListingInfo(TablesSchema(command), descriptor);
}

Info CatalogService::GetFlightInfoTableTypes(Context, Descriptor descriptor) {
  return ListingInfo(SqlSchema::GetTableTypesSchema(), descriptor);
}

Info CatalogService::GetFlightInfoXdbcTypeInfo(Context, const sql::GetXdbcTypeInfo&,
                                               Descriptor descriptor) {
  return ListingInfo(SqlSchema::GetXdbcTypeInfoSchema(), descriptor);
}

Info CatalogService::GetFlightInfoPrimaryKeys(Context, const sql::GetPrimaryKeys&,
                                              Descriptor descriptor) {
  return ListingInfo(SqlSchema::GetPrimaryKeysSchema(), descriptor);
}

Stream CatalogService::DoGetCatalogs(Context) {
  return Listing(SqlSchema::GetCatalogsSchema(), [] { return std::vector<Record>(); });
}

Stream CatalogService::DoGetDbSchemas(Context context, const sql::GetDbSchemas& command) {
  return Listing(SqlSchema::GetDbSchemasSchema(), [&]() -> std::vector<Record> {
    if (NamesCatalog(command.catalog)) return {};
    return CallOf(context).ListDatabases(command.db_schema_filter_pattern);
  });
}

Stream CatalogService::DoGetTables(Context context, const sql::GetTables& command) {
  return Listing(TablesSchema(command), [&]() -> std::vector<Record> {
    if (NamesCatalog(command.catalog)) return {};
    Call& call = CallOf(context);
    std::vector<Record> tables = call.ListTables(
        command.db_schema_filter_pattern, command.table_name_filter_pattern, command.table_types);
    if (!command.include_schema) return tables;
    for (Record& table : tables) {
      const auto columns =
          ImportSchema(call.ColumnsOf(table["db_schema_name"], table["table_name"]));
      table["table_schema"] = Require(arrow::ipc::SerializeSchema(*columns))->ToString();
    }
    return tables;
  });
}

Stream CatalogService::DoGetTableTypes(Context) {
  return Listing(SqlSchema::GetTableTypesSchema(), [] {
    return std::vector{Record{{"table_type", "TABLE"}}, Record{{"table_type", "VIEW"}}};
  });
}

Stream CatalogService::DoGetXdbcTypeInfo(Context context, const sql::GetXdbcTypeInfo& command) {
  return Listing(SqlSchema::GetXdbcTypeInfoSchema(), [&] {
    std::vector<Record> types = CallOf(context).ListTypes();
    std::erase_if(types, [&](const Record& type) {
      return command.data_type && type.at("data_type") != std::to_string(*command.data_type);
    });
    return types;
  });
}

Stream CatalogService::DoGetPrimaryKeys(Context context, const sql::GetPrimaryKeys& command) {
  return Listing(SqlSchema::GetPrimaryKeysSchema(), [&]() -> std::vector<Record> {
    const auto& [catalog, database, table] = command.table_ref;
    if (NamesCatalog(catalog)) return {};
    return CallOf(context).ListPrimaryKeys(database.value_or(""), table);
  });
}

}  // namespace colonnade::flight
