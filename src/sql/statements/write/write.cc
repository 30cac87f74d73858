// INSERT and TRUNCATE.

#include <algorithm>
#include <span>
#include <utility>

#include "sql/parse/statement_error.h"
#include "sql/plan/plan_walk.h"
#include "sql/statements/files.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/change_rows.h"
#include "sql/statements/write/insertion.h"
#include "tables/table_editor.h"

namespace colonnade::statements {
namespace {

struct InsertBranch {
  const ast::Insert& written;
  AnalysedInsert analysed;
  std::unique_ptr<TableWriter> writer;
  uint64_t rows = 0;
};

bool IsSkipped(const ast::Insert& insert, const AnalysedInsert& analysed, SessionState& session) {
  // As in Hive, it means nothing without partitions.
  if (!insert.if_not_exists || analysed.table->partition_columns == 0) return false;
  if (!analysed.options.partition) {
    FailAt(insert.table.table.offset, ErrorCode::kInvalid,
           "IF NOT EXISTS needs a PARTITION clause that gives every value");
  }
  return std::ranges::count(session.warehouse.ListPartitions(*analysed.table),
                            *analysed.options.partition, &PartitionEntry::values) > 0;
}

// Files are committed one INSERT at a time, so the later would delete those of the earlier.
bool OverwritesFilesOf(const AnalysedInsert& later, const AnalysedInsert& earlier) {
  return later.options.overwrite && !later.table->location.empty() &&
         later.table->location == earlier.table->location &&
         (!later.options.partition || !earlier.options.partition ||
          later.options.partition == earlier.options.partition);
}

std::vector<InsertBranch> AnalyseBranches(std::span<const ast::Insert> inserts,
                                          const std::shared_ptr<const SqlTable>& copy,
                                          SessionState& session) {
  std::vector<InsertBranch> branches;
  for (const ast::Insert& insert : inserts) {
    AnalysedInsert analysed = AnalyseInsert(insert, session, copy);
    if (IsSkipped(insert, analysed, session)) continue;
    if (std::ranges::any_of(branches, [&](const InsertBranch& earlier) {
          return OverwritesFilesOf(analysed, earlier.analysed);
        })) {
      FailAt(
          insert.query.offset, ErrorCode::kInvalid,
          "This INSERT could overwrite the files of an earlier one. Join the two with UNION ALL");
    }
    branches.push_back({insert, std::move(analysed)});
  }
  return branches;
}

std::vector<std::unique_ptr<BatchSource>> StartBranches(std::span<const InsertBranch> branches,
                                                        SessionState& session) {
  std::vector<Query> queries;
  for (const InsertBranch& branch : branches) queries.push_back(branch.analysed.insertion.query);
  if (queries.size() != 1) return RunQueries(queries, session);
  std::vector<std::unique_ptr<BatchSource>> only;
  only.push_back(RunQuery(queries.front(), session));
  return only;
}

std::unique_ptr<TableWriter> WriterOf(const InsertBranch& branch, JointInsert& joint,
                                      SessionState& session) {
  const auto& [table, options, insertion] = branch.analysed;
  if (const auto& directory = branch.written.directory) {
    return At(directory->path.offset,
              [&] { return NewDirectoryWriter(*table, directory->local, session); });
  }
  if (!table->is_managed()) return OpenWriter(table, options, session);
  return WithChecks(joint.NewWriter(table, options), *table, session);
}

// Every row is computed and checked before any is committed.
Result RunInserts(std::span<const ast::Insert> inserts, SessionState& session,
                  const std::shared_ptr<const SqlTable>& copy = nullptr) {
  JointInsert joint(TableEditor(session.warehouse, session.cancel));
  std::vector<InsertBranch> branches = AnalyseBranches(inserts, copy, session);
  std::vector<std::unique_ptr<BatchSource>> sources = StartBranches(branches, session);
  for (size_t i = 0; i < branches.size(); ++i) {
    InsertBranch& branch = branches[i];
    const auto& [table, options, insertion] = branch.analysed;
    branch.writer = WriterOf(branch, joint, session);
    branch.rows = AppendRows(*std::exchange(sources[i], nullptr), branch.written.query,
                             insertion.columns, *table, *branch.writer, session);
    if (table->is_managed()) std::exchange(branch.writer, nullptr)->Commit();
  }
  joint.Commit();
  for (const InsertBranch& branch : branches) {
    if (branch.writer) branch.writer->Commit();
  }

  Result result{.rows_affected = 0};
  for (const InsertBranch& branch : branches) {
    *result.rows_affected += branch.rows;
    for (std::string& notice : Written(branch.analysed.table, branch.rows, session).notices) {
      result.notices.push_back(std::move(notice));
    }
  }
  return result;
}

// Stores the rows of a query in a temporary table of `owner`.
std::shared_ptr<const SqlTable> CopyOf(const AnalysedQuery& source, const ast::Query& written,
                                       const TemporaryTables& owner, SessionState& session) {
  SqlTable table{.name = {std::string(kDefaultDatabase), "copy"}, .session = owner.id()};
  std::vector<ExprPtr> columns;
  for (const auto& [name, type] : source.columns) {
    table.columns.push_back({name, type});
    columns.push_back(MakeColumn(columns.size(), type));
  }
  const auto writer = session.warehouse.CreateTable(table, {}, session.cancel);
  AppendRows(*RunQuery(source.query, session), written, columns, table, *writer, session);
  writer->Commit();
  return session.warehouse.FindTable(table.name, table.session);
}

}  // namespace

Result Run(const ast::Insert& insert, SessionState& session) {
  return RunInserts({&insert, 1}, session);
}

Result Run(const ast::MultiInsert& multi, SessionState& session) {
  // Each INSERT evaluates FROM for itself, unless that could give each of them other rows.
  const AnalysedQuery source = AnalyseQuery(multi.source, session.analysis_context());
  bool is_random = false;
  bool has_limit = false;
  ForEachStep(source.query, [&](const Plan& step) {
    has_limit |= IsAnyOf<LimitStep>(step);
    ForEachNode(step, [&](const Expr& node) { is_random |= node.is_volatile; });
  });
  if ((is_random || has_limit) && !multi.inserts_from_copy.empty()) {
    // A user who may not write to the tables must not fill the disk first.
    AnalyseBranches(multi.inserts, nullptr, session);
    const TemporaryTables owner(session.warehouse);
    return RunInserts(multi.inserts_from_copy, session,
                      CopyOf(source, multi.source, owner, session));
  }
  if (is_random) {
    FailAt(multi.source.offset, ErrorCode::kUnsupported,
           "Several INSERTs from a join of random values are not supported. Put the join in a "
           "subquery");
  }
  return RunInserts(multi.inserts, session);
}

Result Run(const ast::ExplainWrite& explain, SessionState& session) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view verb, const SqlTable& table, const Query& query) {
    lines.push_back(fmt::format("{} {}.{}", verb, table.name.database, table.name.name));
    for (std::string& line : ExplainRun(query, session)) lines.push_back(std::move(line));
  };
  if (const auto* multi = std::get_if<ast::MultiInsert>(&explain.statement)) {
    for (const ast::Insert& insert : multi->inserts) {
      const auto [table, options, insertion] = AnalyseInsert(insert, session);
      add(options.overwrite ? "Insert overwrite" : "Insert into", *table, insertion.query);
    }
  } else {
    const AnalysedChange change =
        AnalyseChange(std::get<ast::ChangeRows>(explain.statement), session);
    add("Change rows of", *change.table, change.query);
  }
  return TextResult({"explain"}, lines);
}

Result Run(const ast::Truncate& truncate, SessionState& session) {
  const auto table = RequireWritable(truncate.table, session);
  const size_t offset = truncate.table.table.offset;
  if (!table->location.empty()) {
    FailAt(offset, ErrorCode::kInvalid, "Table '{}' reads your files, which TRUNCATE never deletes",
           table->name.name);
  }
  const PartitionSpec spec(truncate.partition, *table, session.analysis_context());
  if (!table->mapping) {
    session.warehouse.ChangePartitions(*table, {.truncate = spec.Require(session.warehouse)},
                                       session.cancel);
  } else if (table->OwnsWideTable() || truncate.force) {
    session.names().RequireRight(Right::kAdmin, *table);
    session.warehouse.admin().Truncate(table->mapping->wide_table);
  } else {
    FailAt(offset, ErrorCode::kInvalid,
           "Table '{}' is EXTERNAL, so the wide table is not its own. To empty that, add FORCE",
           table->name.name);
  }
  return {};
}

}  // namespace colonnade::statements
