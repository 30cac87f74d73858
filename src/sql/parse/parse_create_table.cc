#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

void RefuseTableConstraint(const TokenCursor& in) {
  in.Refuse({"primary", "key"}, "A PRIMARY KEY constraint");
  in.Refuse({"foreign", "key"}, "A FOREIGN KEY constraint");
  in.Refuse({"unique", "("}, "A UNIQUE constraint");
  in.Refuse({"check", "("}, "A CHECK constraint");
  in.Refuse({"constraint"}, "A constraint");
}

std::vector<ast::ColumnDefinition> ParseColumns(TokenCursor& in, bool needs_types) {
  std::vector<ast::ColumnDefinition> columns;
  in.Expect("(");
  do {
    RefuseTableConstraint(in);
    ast::ColumnDefinition column{.name = in.ExpectName("a column name")};
    if (needs_types || !in.IsAny({",", ")"})) column.type = ParseType(in);
    RefuseTableConstraint(in);
    in.Refuse({"not", "null"}, "A NOT NULL constraint");
    in.Refuse({"unique"}, "A UNIQUE constraint");
    in.Refuse({"references"}, "A FOREIGN KEY constraint");
    in.Refuse({"default"}, "A column's DEFAULT");
    if (in.Accept("comment")) column.comment = in.ExpectString("a comment");
    columns.push_back(std::move(column));
  } while (in.Accept(","));
  if (!in.Accept(")")) in.FailExpected("',' or ')'");
  return columns;
}

void ParseBuckets(TokenCursor& in, ast::CreateTable& table) {
  table.bucket_columns = in.ExpectColumnNames();
  if (in.AcceptPhrase({"sorted", "by", "("})) {
    do {
      table.bucket_columns.push_back(in.ExpectName("a column name"));
      in.AcceptAny({"asc", "desc"});
      if (in.Accept("nulls") && !in.AcceptAny({"first", "last"})) in.FailExpected("FIRST or LAST");
    } while (in.Accept(","));
    in.Expect(")");
  }
  in.Expect("into");
  in.ExpectCount("a number of buckets");
  in.Expect("buckets");
}

void ParseSerdeProperties(TokenCursor& in, ast::CreateTable& table) {
  if (!in.AcceptPhrase({"with", "serdeproperties"})) return;
  for (auto& [name, value] : ParseProperties(in)) table.serde_properties[name] = std::move(value);
}

void ParseRowFormat(TokenCursor& in, ast::CreateTable& table) {
  if (in.Accept("serde")) {
    table.serde = in.ExpectString("a SerDe's class");
    ParseSerdeProperties(in, table);
    return;
  }
  if (!in.Accept("delimited")) in.FailExpected("DELIMITED or SERDE");
  const auto clause = [&](TokenCursor::Words phrase, const char* property) {
    if (in.AcceptPhrase(phrase)) table.serde_properties[property] = in.ExpectString("a delimiter");
  };
  clause({"fields", "terminated", "by"}, "field.delim");
  clause({"escaped", "by"}, "escape.delim");
  clause({"collection", "items", "terminated", "by"}, "collection.delim");
  clause({"map", "keys", "terminated", "by"}, "mapkey.delim");
  clause({"lines", "terminated", "by"}, "line.delim");
  clause({"null", "defined", "as"}, "serialization.null.format");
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

std::string ParseFileFormat(TokenCursor& in) {
  const size_t offset = in.offset();
  if (in.Accept("inputformat")) {
    const std::string input_format = in.ExpectString("a class");
    in.Expect("outputformat");
    in.ExpectString("a class");
    return FormatOfClass(input_format, offset);
  }
  if (in.Accept("orcfile")) return "orc";
  if (in.Accept("parquetfile")) return "parquet";
  if (!in.IsAny({"textfile", "sequencefile", "rcfile", "orc", "parquet", "avro", "jsonfile"})) {
    in.FailExpected("TEXTFILE, PARQUET, ORC, SEQUENCEFILE, RCFILE, AVRO or JSONFILE");
  }
  return LowerName(in.Take().text);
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
  ParseSerdeProperties(in, table);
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

ast::CreateTable ParseCreateTable(TokenCursor& in) {
  ast::CreateTable table;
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
    if (in.Is("(")) table.columns = ParseColumns(in, /*needs_types=*/true);
    if (in.Accept("comment")) table.comment = in.ExpectString("a comment");
    if (in.AcceptPhrase({"partitioned", "by"})) {
      table.partition_columns = ParseColumns(in, /*needs_types=*/!table.columns.empty());
    }
    if (in.AcceptPhrase({"clustered", "by"})) ParseBuckets(in, table);
    in.Refuse({"skewed"}, "SKEWED BY");
  }
  if (in.AcceptPhrase({"row", "format"})) ParseRowFormat(in, table);
  if (in.AcceptPhrase({"stored", "by"})) ParseStoredBy(in, table);
  if (in.AcceptPhrase({"stored", "as"})) table.stored_as = ParseFileFormat(in);
  if (in.Is("location")) {
    FailAt(in.offset(), ErrorCode::kUnsupported,
           "LOCATION is not supported yet. Create the table without it, then use LOAD DATA");
  }
  if (in.Accept("tblproperties")) table.properties = ParseProperties(in);
  if (!table.like && in.Accept("as")) table.query = ParseQuery(in);
  return table;
}

}  // namespace colonnade::grammar
