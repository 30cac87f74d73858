#include "tablespace/generate/descriptor/descriptor.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "load/input_file.h"
#include "sql/parse/names.h"
#include "tablespace/generate/error_context.h"

namespace colonnade::tablespace::generate {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxDescriptorBytes = size_t{4} << 20;

void ReadJson(const Json& json, const std::string& place, TextFormat& format);
void ReadJson(const Json& json, const std::string& place, InputDescriptor& input);
void ReadJson(const Json& json, const std::string& place, TableDescriptor& table);

void Expect(bool found, const std::string& place, std::string_view kind) {
  if (!found) Fail(ErrorCode::kInvalid, "{} must be {}", place, kind);
}

void ReadJson(const Json& json, const std::string& place, std::string& text) {
  Expect(json.is_string(), place, "a string");
  text = json.get_ref<const std::string&>();
}

void ReadJson(const Json& json, const std::string& place, std::optional<std::string>& text) {
  ReadJson(json, place, text.emplace());
}

void ReadJson(const Json& json, const std::string& place, bool& flag) {
  Expect(json.is_boolean(), place, "true or false");
  flag = json.get<bool>();
}

void ReadJson(const Json& json, const std::string& place, size_t& number) {
  Expect(json.is_number_unsigned(), place, "a whole number that is not negative");
  number = json.get<size_t>();
}

template <typename T>
void ReadJson(const Json& json, const std::string& place, std::vector<T>& list) {
  Expect(json.is_array(), place, "a list in [ ]");
  for (size_t i = 0; i < json.size(); ++i) {
    ReadJson(json[i], fmt::format("{}[{}]", place, i), list.emplace_back());
  }
}

// The fields of one object. A null counts as absent.
class JsonFields {
 public:
  JsonFields(const Json& json, const std::string& place)
      : json_(json), prefix_(place.empty() ? "" : place + ".") {
    Expect(json.is_object(), place.empty() ? "The descriptor" : place, "an object in { }");
  }

  template <typename T>
  void Read(const std::string& name, T& target) {
    if (const Json* value = Find(name)) ReadJson(*value, prefix_ + name, target);
  }

  // Splout takes `"a,b"`, and its guide shows `["a", "b"]`.
  void ReadColumns(const std::string& name, std::string& target) {
    const Json* value = Find(name);
    if (value == nullptr || !value->is_array()) return Read(name, target);
    std::vector<std::string> columns;
    Read(name, columns);
    target = absl::StrJoin(columns, ",");
  }

  void Ignore(const std::string& name) { known_.push_back(name); }

  void RefuseOthers() const {
    for (const auto& [name, value] : json_.get_ref<const Json::object_t&>()) {
      if (std::ranges::find(known_, name) != known_.end()) continue;
      Fail(ErrorCode::kInvalid, "There is no field {}{}{}", prefix_, name,
           DidYouMean(name, known_));
    }
  }

 private:
  const Json* Find(const std::string& name) {
    known_.push_back(name);
    const auto found = json_.find(name);
    return found == json_.end() || found->is_null() ? nullptr : &*found;
  }

  const Json& json_;
  const std::string prefix_;
  std::vector<std::string> known_;
};

void ReadJson(const Json& json, const std::string& place, TextFormat& format) {
  JsonFields fields(json, place);
  fields.Read("separatorChar", format.separator);
  fields.Read("quotesChar", format.quote);
  fields.Read("escapeChar", format.escape);
  fields.Read("nullString", format.null_text);
  fields.Read("skipHeader", format.skip_header);
  fields.Read("strictQuotes", format.strict_quotes);
  fields.Read("fixedWidthFields", format.fixed_widths);
  fields.RefuseOthers();
}

void ReadJson(const Json& json, const std::string& place, InputDescriptor& input) {
  JsonFields fields(json, place);
  fields.Read("inputType", input.type);
  fields.Read("paths", input.paths);
  fields.Read("inputSpecs", input.text);
  fields.Read("hiveDbName", input.database);
  fields.Read("hiveTableName", input.table);
  fields.Read("hiveFilter", input.filter);
  fields.Read("hiveQuery", input.query);
  fields.Ignore("cascadingColumns");
  fields.RefuseOthers();
}

void ReadJson(const Json& json, const std::string& place, TableDescriptor& table) {
  JsonFields fields(json, place);
  fields.Read("name", table.name);
  fields.Read("schema", table.schema);
  fields.Read("tableInputs", table.inputs);
  fields.ReadColumns("partitionFields", table.key_columns);
  fields.Read("partitionExpression", table.key_expression);
  fields.Read("partitionByJavaScript", table.key_script);
  fields.Read("indexes", table.indexes);
  fields.Read("insertionOrderBy", table.insertion_order);
  fields.Read("initialStatements", table.initial_statements);
  fields.Read("preInsertStatements", table.pre_insert_statements);
  fields.Read("postInsertStatements", table.post_insert_statements);
  fields.Read("finalStatements", table.final_statements);
  fields.RefuseOthers();
}

Descriptor ParseDescriptor(const std::string& text) {
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // It begins with a code in brackets.
    Fail(ErrorCode::kInvalid, "This is not JSON: {}", message.substr(message.find(' ') + 1));
  }
  Descriptor descriptor;
  JsonFields fields(json, "");
  fields.Read("name", descriptor.name);
  fields.Read("nPartitions", descriptor.partitions);
  fields.Read("partitionedTables", descriptor.tables);
  const size_t partitioned = descriptor.tables.size();
  fields.Read("replicateAllTables", descriptor.tables);
  for (size_t i = partitioned; i < descriptor.tables.size(); ++i) {
    descriptor.tables[i].replicated = true;
  }
  fields.Read("initStatements", descriptor.init_statements);
  fields.Ignore("engine");
  fields.RefuseOthers();
  return descriptor;
}

}  // namespace

Descriptor ReadDescriptor(const std::filesystem::path& file) {
  std::string text(kMaxDescriptorBytes + 1, '\0');
  text.resize(InputFile(file, file).Read(text));
  if (text.size() > kMaxDescriptorBytes) {
    Fail(ErrorCode::kLimit, "{} is larger than the limit of {} MiB for a descriptor", file.string(),
         kMaxDescriptorBytes >> 20);
  }
  RefuseForeignFormat(text, file.string());
  return Within(file.string(), [&] { return ParseDescriptor(text); });
}

std::optional<PartitionMap> ServedMap(std::string_view reply) {
  const Json json = Json::parse(reply, nullptr, /*allow_exceptions=*/false);
  if (json.is_null()) return std::nullopt;
  Expect(json.contains("partitionMap"), "The server's reply", "an object with a partitionMap");
  return PartitionMap::FromJson(json["partitionMap"].dump());
}

}  // namespace colonnade::tablespace::generate
