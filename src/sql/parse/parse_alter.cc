// ALTER and MSCK.

#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/parse/statement_grammar.h"

namespace colonnade::grammar {
namespace {

namespace alter = ast::alter;
using AlterAction = decltype(ast::AlterTable::action);

// A change to the columns always reaches every partition.
void SkipCascade(TokenCursor& in) { in.AcceptAny({"cascade", "restrict"}); }

ast::PartitionSpec ExpectPartitionSpec(TokenCursor& in, bool comparisons = false) {
  if (!in.Is("partition")) in.FailExpected("PARTITION");
  return ParsePartitionSpec(in, comparisons);
}

alter::SetColumns ParseSetColumns(TokenCursor& in, bool replace) {
  alter::SetColumns action{.replace = replace};
  action.columns = ParseColumns(in, /*needs_types=*/true, action.constraints);
  AcceptSerdeProperties(in, action.serde_properties);
  SkipCascade(in);
  return action;
}

alter::ChangeColumn ParseChangeColumn(TokenCursor& in) {
  in.Accept("column");
  alter::ChangeColumn action{.old_name = in.ExpectName("a column name"),
                             .column = {in.ExpectName("the column's new name"), ParseType(in)}};
  action.has_comment = ParseColumnOptions(in, action.column, action.constraints);
  action.first = in.Accept("first");
  if (!action.first && in.Accept("after")) action.after = in.ExpectName("a column name");
  SkipCascade(in);
  return action;
}

// PARTITION COLUMN (name type)
alter::ChangeColumn ParsePartitionColumn(TokenCursor& in) {
  in.Expect("(");
  alter::ChangeColumn action{.old_name = in.ExpectName("a partition column")};
  action.column = {action.old_name, ParseType(in)};
  action.has_comment = ParseColumnOptions(in, action.column, action.constraints);
  in.Expect(")");
  return action;
}

AlterAction ParseAlterAdd(TokenCursor& in) {
  if (in.Accept("columns")) return ParseSetColumns(in, /*replace=*/false);
  if (!in.IsAny({"if", "partition"})) {
    if (!in.IsAny({"constraint", "primary", "foreign", "unique", "check"})) {
      in.FailExpected("COLUMNS, PARTITION or CONSTRAINT");
    }
    return alter::AddConstraint{ParseTableConstraint(in)};
  }
  alter::AddPartitions action{.if_not_exists = in.AcceptPhrase({"if", "not", "exists"})};
  do {
    action.partitions.push_back({ExpectPartitionSpec(in)});
    if (in.Accept("location")) action.partitions.back().location = ParsePath(in);
  } while (in.Accept(",") || in.Is("partition"));
  return action;
}

AlterAction ParseAlterDrop(TokenCursor& in) {
  if (in.Accept("constraint")) return alter::DropConstraint{in.ExpectName("a constraint's name")};
  if (in.Accept("column")) {
    alter::DropColumn action{.if_exists = in.AcceptPhrase({"if", "exists"})};
    action.column = in.ExpectName("a column name");
    SkipCascade(in);
    return action;
  }
  alter::DropPartitions action{.if_exists = in.AcceptPhrase({"if", "exists"})};
  do {
    action.specs.push_back(ExpectPartitionSpec(in, /*comparisons=*/true));
  } while (in.Accept(","));
  in.Accept("purge");
  return action;
}

AlterAction ParseAlterSet(TokenCursor& in) {
  if (in.Accept("tblproperties")) return alter::SetProperties{.set = ParseProperties(in)};
  if (in.Accept("serdeproperties")) {
    return alter::SetProperties{.of_serde = true, .set = ParseProperties(in)};
  }
  if (in.Accept("location")) return alter::SetLocation{ParsePath(in)};
  alter::SetFormat action;
  if (in.Accept("serde")) {
    action.format.serde = in.ExpectString("a SerDe's class");
    AcceptSerdeProperties(in, action.format.serde_properties);
  } else if (in.Accept("fileformat")) {
    ParseFileFormat(in, action.format);
  } else if (in.IsAny({"owner", "skewed", "partition"})) {
    FailUnsupported(in.offset(), "ALTER TABLE ... SET " + UpperName(in.token().text));
  } else {
    in.FailExpected("TBLPROPERTIES, SERDEPROPERTIES, SERDE, FILEFORMAT or LOCATION");
  }
  return action;
}

alter::SetProperties ParseAlterUnset(TokenCursor& in) {
  alter::SetProperties action{.of_serde = in.Accept("serdeproperties")};
  if (!action.of_serde) in.Expect("tblproperties");
  action.if_exists = in.AcceptPhrase({"if", "exists"});
  in.Expect("(");
  do {
    action.unset.push_back(in.ExpectString("a property's name"));
    if (in.Accept("=")) in.ExpectString("a property's value");
  } while (in.Accept(","));
  in.Expect(")");
  return action;
}

// Hive's options for its compactor follow, and there is none.
alter::Compact ParseCompact(TokenCursor& in) {
  if (!in.Is(Token::Kind::kString)) in.FailExpected("'minor' or 'major'");
  in.TakeRawRest();
  return {};
}

// Reads a change to how Hive would lay out or count its files, if that comes next.
bool SkipLayoutChange(TokenCursor& in) {
  if (in.Is("touch") || in.Is("archive") || in.Is("unarchive")) {
    in.Take();
    while (!ParsePartitionSpec(in).empty()) {
    }
  } else if (in.IsPhrase({"update", "statistics"})) {
    in.TakeRawRest();
  } else if (in.Accept("into")) {
    in.ExpectCount("a number of buckets");
    in.Expect("buckets");
  } else if (in.Accept("not")) {
    if (!in.AcceptAny({"clustered", "sorted", "skewed"}) &&
        !in.AcceptPhrase({"stored", "as", "directories"})) {
      in.FailExpected("CLUSTERED, SORTED or SKEWED");
    }
  } else {
    return in.Accept("rebuild") || in.AcceptPhrase({"enable", "rewrite"}) ||
           in.AcceptPhrase({"disable", "rewrite"}) || !AcceptBuckets(in).empty();
  }
  return true;
}

AlterAction ParseAlterAction(TokenCursor& in) {
  if (in.AcceptPhrase({"rename", "to"})) {
    if (in.IsPhrase({"partition", "("})) return alter::RenamePartition{ParsePartitionSpec(in)};
    return alter::Rename{in.ExpectTableName()};
  }
  if (in.Accept("add")) return ParseAlterAdd(in);
  if (in.Accept("drop")) return ParseAlterDrop(in);
  if (in.Accept("set")) return ParseAlterSet(in);
  if (in.Accept("unset")) return ParseAlterUnset(in);
  if (in.Accept("change")) return ParseChangeColumn(in);
  if (in.AcceptPhrase({"replace", "columns"})) return ParseSetColumns(in, /*replace=*/true);
  if (in.AcceptPhrase({"partition", "column"})) return ParsePartitionColumn(in);
  if (in.Accept("exchange")) {
    alter::ExchangePartitions action{ExpectPartitionSpec(in)};
    in.Expect("with");
    in.Expect("table");
    action.source = in.ExpectTableName();
    return action;
  }
  if (in.Accept("concatenate")) return alter::Compact{};
  if (in.Accept("compact")) return ParseCompact(in);
  if (SkipLayoutChange(in)) return alter::NoEffect{};
  if (in.IsAny({"update", "execute", "convert", "create"})) {
    FailUnsupported(in.offset(), "ALTER TABLE ... " + UpperName(in.token().text));
  }
  in.FailExpected("ADD, DROP, CHANGE, REPLACE COLUMNS, RENAME TO, SET, UNSET or EXCHANGE");
}

ast::AlterDatabase ParseAlterDatabase(TokenCursor& in) {
  ast::AlterDatabase change{in.ExpectName("a database name")};
  in.Expect("set");
  if (in.IsAny({"owner", "location", "managedlocation"})) {
    FailUnsupported(in.offset(), "ALTER DATABASE ... SET " + UpperName(in.token().text));
  }
  in.Expect("dbproperties");
  change.properties = ParseProperties(in);
  return change;
}

}  // namespace

StatementBody ParseAlter(TokenCursor& in) {
  if (in.AcceptAny({"database", "schema"})) return ParseAlterDatabase(in);
  ast::AlterTable change{.view = in.Accept("view") || in.AcceptPhrase({"materialized", "view"})};
  if (!change.view && !in.Accept("table")) in.FailExpected("TABLE, VIEW or DATABASE");
  change.table = in.ExpectTableName();
  if (change.view && in.Is("as")) {
    ast::CreateView view{.name = std::move(change.table), .mode = ast::CreateView::Mode::kAlter};
    ParseViewQuery(in, view);
    return view;
  }
  if (in.AcceptPhrase({"recover", "partitions"})) {
    return ast::Repair{.table = std::move(change.table), .repair = true};
  }
  if (in.IsPhrase({"partition", "("})) change.partition = ParsePartitionSpec(in);
  change.offset = in.offset();
  change.action = ParseAlterAction(in);
  return change;
}

ast::Repair ParseMsck(TokenCursor& in) {
  ast::Repair repair{.repair = in.Accept("repair")};
  in.Expect("table");
  repair.table = in.ExpectTableName();
  if (in.IsAny({"add", "drop", "sync"})) {
    repair.add = !in.Is("drop");
    repair.drop = !in.Take().Is("add");
    in.Expect("partitions");
  }
  in.Refuse({"("}, "MSCK of some partitions only");
  return repair;
}

}  // namespace colonnade::grammar
