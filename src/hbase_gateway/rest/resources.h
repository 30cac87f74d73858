#pragma once

#include <string>
#include <string_view>

#include "hbase_gateway/rest/request.h"

namespace colonnade::hbase::rest {

// schemas.cc
void ServeTableList(const Request& request);
void ServeVersion(const Request& request);
void ServeNamespaces(const Request& request);
void ServeSchema(const Request& request);
void ServeExists(const Request& request);
void ServeRegions(const Request& request);

// reads.cc
void GetRows(const Request& request);
void GetManyRows(const Request& request);
void ServeScanner(const Request& request);

// writes.cc
void PutRows(const Request& request);
void DeleteRow(const Request& request);

// filter_json.cc
// Spells a scanner's filter, given as JSON, in HBase's filter language.
std::string FilterText(std::string_view json);

}  // namespace colonnade::hbase::rest
