#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade::grammar {
namespace {

void ParseClusteredBy(TokenCursor& in, std::vector<ast::Name>& columns) {
  columns = in.ExpectColumnNames();
  if (in.AcceptPhrase({"sorted", "by", "("})) {
    do {
      columns.push_back(in.ExpectName("a column name"));
      in.AcceptAny({"asc", "desc"});
      if (in.Accept("nulls") && !in.AcceptAny({"first", "last"})) in.FailExpected("FIRST or LAST");
    } while (in.Accept(","));
    in.Expect(")");
  }
  in.Expect("into");
  in.ExpectCount("a number of buckets");
  in.Expect("buckets");
}

// The name by which STORED AS knows one of Hive's own input formats.
std::string FormatOfClass(const std::string& input_format, size_t offset) {
  using Pair = std::pair<std::string_view, const char*>;
  for (const auto& [suffix, name] :
       {Pair{".TextInputFormat", "textfile"}, Pair{".SequenceFileInputFormat", "sequencefile"},
        Pair{".RCFileInputFormat", "rcfile"}, Pair{".OrcInputFormat", "orc"},
        Pair{".MapredParquetInputFormat", "parquet"}, Pair{".AvroContainerInputFormat", "avro"}}) {
    if (input_format.ends_with(suffix)) return name;
  }
  FailUnsupported(offset, fmt::format("The input format {:.200}", input_format));
}

void ParseStoredBy(TokenCursor& in, ast::CreateTable& table) {
  const size_t offset = in.offset();
  const std::string handler = in.Is(Token::Kind::kString) ? in.ExpectString("a storage handler")
                                                          : in.ExpectName("a storage handler").text;
  if (handler != ast::kHBaseHandler) {
    FailAt(offset, ErrorCode::kUnsupported,
           "The storage handler '{:.200}' is not supported. The only one is '{}'", handler,
           ast::kHBaseHandler);
  }
  table.stored_by_hbase = offset;
  AcceptSerdeProperties(in, table.format.serde_properties);
}

}  // namespace

ast::Properties ParseProperties(TokenCursor& in) {
  ast::Properties properties;
  in.Expect("(");
  do {
    const std::string name = in.ExpectString("a property's name");
    in.Expect("=");
    properties[name] = in.ExpectString("a property's value");
  } while (in.Accept(","));
  if (!in.Accept(")")) in.FailExpected("',' or ')'");
  return properties;
}

void AcceptSerdeProperties(TokenCursor& in, ast::Properties& properties) {
  if (!in.AcceptPhrase({"with", "serdeproperties"})) return;
  for (auto& [name, value] : ParseProperties(in)) properties[name] = std::move(value);
}

void AcceptRowFormat(TokenCursor& in, ast::FileFormat& format) {
  if (!in.AcceptPhrase({"row", "format"})) return;
  if (in.Accept("serde")) {
    format.serde = in.ExpectString("a SerDe's class");
    AcceptSerdeProperties(in, format.serde_properties);
    return;
  }
  if (!in.Accept("delimited")) in.FailExpected("DELIMITED or SERDE");
  const auto clause = [&](TokenCursor::Words phrase, const char* property) {
    if (in.AcceptPhrase(phrase)) format.serde_properties[property] = in.ExpectString("a delimiter");
  };
  clause({"fields", "terminated", "by"}, "field.delim");
  clause({"escaped", "by"}, "escape.delim");
  clause({"collection", "items", "terminated", "by"}, "collection.delim");
  clause({"map", "keys", "terminated", "by"}, "mapkey.delim");
  clause({"lines", "terminated", "by"}, "line.delim");
  clause({"null", "defined", "as"}, "serialization.null.format");
}

void ParseFileFormat(TokenCursor& in, ast::FileFormat& format) {
  const size_t offset = in.offset();
  if (in.Accept("inputformat")) {
    format.stored_as = FormatOfClass(in.ExpectString("a class"), offset);
    in.Expect("outputformat");
    in.ExpectString("a class");
    if (in.Accept("serde")) format.serde = in.ExpectString("a SerDe's class");
  } else if (in.Accept("orcfile")) {
    format.stored_as = "orc";
  } else if (in.Accept("parquetfile")) {
    format.stored_as = "parquet";
  } else if (in.Accept("avrofile")) {
    format.stored_as = "avro";
  } else if (in.IsAny({"textfile", "sequencefile", "rcfile", "orc", "parquet", "avro", "jsonfile",
                       "csv", "json"})) {
    format.stored_as = LowerName(in.Take().text);
  } else {
    in.FailExpected("TEXTFILE, CSV, JSONFILE, PARQUET, ORC, SEQUENCEFILE, RCFILE or AVRO");
  }
}

void AcceptStoredAs(TokenCursor& in, ast::FileFormat& format) {
  if (in.AcceptPhrase({"stored", "as"})) ParseFileFormat(in, format);
}

std::vector<ast::Name> AcceptBuckets(TokenCursor& in) {
  std::vector<ast::Name> columns;
  if (in.AcceptPhrase({"clustered", "by"})) ParseClusteredBy(in, columns);
  if (in.AcceptPhrase({"skewed", "by"})) {
    for (ast::Name& column : in.ExpectColumnNames()) columns.push_back(std::move(column));
    in.Expect("on");
    ParseOperand(in);
    in.AcceptPhrase({"stored", "as", "directories"});
  }
  return columns;
}

ast::CreateTable ParseCreateTable(TokenCursor& in) {
  ast::CreateTable table{.temporary = in.Accept("temporary")};
  in.AcceptAny({"transactional", "managed"});
  table.external = in.Accept("external");
  in.Expect("table");
  table.if_not_exists = in.AcceptPhrase({"if", "not", "exists"});
  table.name = in.ExpectTableName();
  if (in.Accept("like")) {
    if (in.IsPhrase({"file", "parquet"}) || in.IsPhrase({"file", "orc"})) {
      FailUnsupported(in.offset(), "CREATE TABLE LIKE FILE");
    }
    table.like = in.ExpectTableName();
  } else {
    if (in.Is("(")) table.columns = ParseColumns(in, /*needs_types=*/true, table.constraints);
    if (in.Accept("comment")) table.comment = in.ExpectString("a comment");
    if (in.AcceptPhrase({"partitioned", "by"})) {
      in.Refuse({"spec"}, "PARTITIONED BY SPEC");
      table.partition_columns =
          ParseColumns(in, /*needs_types=*/!table.columns.empty(), table.constraints);
    }
    table.bucket_columns = AcceptBuckets(in);
  }
  AcceptRowFormat(in, table.format);
  if (in.AcceptPhrase({"stored", "by"})) ParseStoredBy(in, table);
  AcceptStoredAs(in, table.format);
  if (in.Accept("location")) table.location = ParsePath(in);
  if (in.Accept("tblproperties")) table.properties = ParseProperties(in);
  if (!table.like && in.Accept("as")) table.query = ParseQuery(in);
  return table;
}

}  // namespace colonnade::grammar
