#pragma once

// A tablespace as its user describes it, in a file or with flags. Nothing here has been checked.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/format/partition_map.h"

namespace colonnade::tablespace::generate {

struct TextFormat {
  // One character each. The last two may be empty.
  std::string separator = "\t";
  std::string quote;
  std::string escape;
  std::optional<std::string> null_text;
  bool skip_header = false;
  bool strict_quotes = false;
  // Each field's first and last character, from 0. Empty for delimited text.
  std::vector<size_t> fixed_widths;
};

struct InputDescriptor {
  std::string type = "TEXT";
  std::vector<std::string> paths;
  TextFormat text;
  // For HIVE: a table with an optional filter, or a query.
  std::string database;
  std::string table;
  std::string filter;
  std::string query;
};

struct TableDescriptor {
  std::string name;
  bool replicated = false;
  std::string schema;  // `id:int,name:string`
  std::vector<InputDescriptor> inputs;

  // A partitioned table has one of these.
  std::string key_columns;  // `a,b`
  std::string key_expression;
  std::string key_script;

  std::vector<std::string> indexes;  // `a,b`
  std::string insertion_order;       // `a:asc, b:desc`
  std::vector<std::string> initial_statements;
  std::vector<std::string> pre_insert_statements;
  std::vector<std::string> post_insert_statements;
  std::vector<std::string> final_statements;
};

struct Descriptor {
  std::string name;
  size_t partitions = 0;
  std::vector<TableDescriptor> tables;
  std::vector<std::string> init_statements;
};

// Reads Splout's JSON. Throws kNotFound, or kInvalid with the file and the field at fault.
Descriptor ReadDescriptor(const std::filesystem::path& file);

// From a server's reply about one tablespace. Returns nothing if it serves none of that name.
std::optional<PartitionMap> ServedMap(std::string_view reply);

}  // namespace colonnade::tablespace::generate
