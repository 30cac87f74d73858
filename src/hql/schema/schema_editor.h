#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cells/schema.h"
#include "hql/parse/statement.h"

namespace colonnade::hql {

// A table made in HQL, before it has any family or group.
TableSchema EmptySchema(const Options& options);

// Changes a schema by HQL's rules. After an HqlError the schema must be discarded.
class SchemaEditor {
 public:
  explicit SchemaEditor(TableSchema& schema) : schema_(schema) {}

  // Returns the names that groups list and nothing declares, which it passes over.
  std::vector<std::string> Add(const Definitions& definitions);
  void Alter(const std::vector<AlterTable::Step>& steps);

  // Makes the group if there is none, and returns its index.
  uint32_t GroupIndex(const std::string& name);
  void AddFamily(const Definitions::Family& definition, uint32_t group);
  // Replaces the family's options. Its COUNTER and TIME_ORDER stay.
  void SetOptions(FamilySchema& family, Options options);
  void Rename(FamilySchema& family, const std::string& name);
  static void SetIndex(FamilySchema& family, IndexKind kind, bool on);
  static void Drop(FamilySchema& family);

 private:
  void Apply(const AlterTable::Step& step);
  void Modify(const Definitions& definitions);
  void ModifyGroup(const Definitions::Group& definition);
  void AddIndexes(const std::vector<Definitions::Index>& indexes);
  void DeriveFields(FamilySchema& family) const;
  void RequireUnused(const std::string& name) const;
  FamilySchema& Live(const std::string& name);

  TableSchema& schema_;
};

}  // namespace colonnade::hql
