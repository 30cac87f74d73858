#pragma once

#include <cstddef>
#include <string>

#include "cells/schema.h"

namespace colonnade::hql {

inline constexpr size_t kMaxSchemaXmlBytes = size_t{1} << 20;

// What DESCRIBE TABLE prints. If `complete`, it has the options of the table and its groups too.
std::string SchemaXml(const TableSchema& schema, bool complete);

// Makes `schema`, which may be empty, into what `xml` describes. Families are matched by id, or
// without one by name, and the XML must name all that are live. Throws HqlError or kInvalid.
void ApplySchemaXml(const std::string& xml, TableSchema& schema);

}  // namespace colonnade::hql
