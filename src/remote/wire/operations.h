#pragma once

// What the public interface asks of a server, and a server of its client. docs/protocol.md says
// what each operation does. Changing one needs a new version in upgrade.h.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "remote/wire/cells.h"
#include "remote/wire/channel.h"
#include "remote/wire/rows.h"

namespace colonnade::remote {

// The server's first frame, with its limit on a frame's body.
inline constexpr Operation<NoReply(uint64_t)> kWelcome{2, "welcome"};
// Ends the connection's scan or session.
inline constexpr Operation<NoReply()> kRelease{3, "release"};

// Definitions.

using Name = std::string_view;
using Names = std::vector<std::string>;

inline constexpr Operation<void(std::string)> kCreateNamespace{10, "create_namespace"};
inline constexpr Operation<void(std::string)> kDropNamespace{11, "drop_namespace"};
inline constexpr Operation<Names()> kListNamespaces{12, "list_namespaces"};
inline constexpr Operation<void(Name, TableOptions)> kCreateTable{13, "create_table"};
inline constexpr Operation<void(Name)> kOpenTable{14, "open_table"};
inline constexpr Operation<bool(Name)> kHasTable{15, "has_table"};
inline constexpr Operation<Names(std::string)> kListTables{16, "list_tables"};
inline constexpr Operation<TableOptions(Name)> kDescribeTable{17, "describe_table"};
inline constexpr Operation<void(Name, TableOptions)> kAlterTable{18, "alter_table"};
inline constexpr Operation<void(Name)> kTruncateTable{19, "truncate_table"};
inline constexpr Operation<void(Name)> kDropTable{20, "drop_table"};

// Cells. Each names its table first.

// What follows one page of a scan or a result.
struct Sequel {
  bool more = false;
  // Comes after the page's contents, and ends the stream.
  std::optional<Failure> failure;
};
template <>
inline constexpr std::tuple kMembersOf<Sequel> = {&Sequel::more, &Sequel::failure};

struct CellPage {
  SharedBytes cells;  // From one CellEncoder.
  Sequel sequel;
};
template <>
inline constexpr std::tuple kMembersOf<CellPage> = {&CellPage::cells, &CellPage::sequel};

inline constexpr Operation<std::vector<CellResult>(Name, std::vector<RowMutation>, Durability)>
    kBatch{30, "batch"};
inline constexpr Operation<bool(Name, CellCheck, RowMutation, Durability)> kCheckAndApply{
    31, "check_and_apply"};
// These two take a key, a family and a qualifier.
inline constexpr Operation<int64_t(Name, std::string, std::string, std::string, int64_t)>
    kIncrement{32, "increment"};
inline constexpr Operation<std::string(Name, std::string, std::string, std::string, std::string)>
    kAppend{33, "append"};
inline constexpr Operation<Row(Name, std::string_view, ReadOptions)> kGet{34, "get"};
inline constexpr Operation<std::vector<Row>(Name, Names, ReadOptions)> kMultiGet{35, "multi_get"};
// Takes how many bytes the first page should have.
inline constexpr Operation<CellPage(Name, ScanOptions, uint64_t)> kScan{36, "scan"};
// Takes the number, from 1, of a row whose remaining cells are not wanted, or 0.
inline constexpr Operation<CellPage(uint64_t)> kFetchCells{37, "fetch_cells"};

// Sessions.

// Secret, and needed to cancel from another connection.
using SessionKey = uint64_t;
// Counts a session's statements from 1, and names the result of one.
using StatementNumber = uint64_t;

struct RowPage {
  std::vector<Batch> batches;
  Sequel sequel;
};
template <>
inline constexpr std::tuple kMembersOf<RowPage> = {&RowPage::batches, &RowPage::sequel};

struct ResultHead {
  std::vector<Field> columns;
  std::optional<uint64_t> rows_affected;
  std::vector<std::string> notices;
  std::string current_database;
  RowPage first_page;
};
template <>
inline constexpr std::tuple kMembersOf<ResultHead> = {
    &ResultHead::columns, &ResultHead::rows_affected, &ResultHead::notices,
    &ResultHead::current_database, &ResultHead::first_page};

inline constexpr Operation<void(SessionKey, StatementNumber)> kCancel{40, "cancel"};
// Takes the client's working folder, which counts only through a database folder's socket.
inline constexpr Operation<SessionKey(std::string)> kOpenSql{41, "open_sql"};
inline constexpr Operation<ResultHead(StatementNumber, std::string_view, TextPosition,
                                      std::vector<Parameter>)>
    kRunSql{42, "run_sql"};
inline constexpr Operation<RowPage(StatementNumber)> kFetchRows{43, "fetch_rows"};
inline constexpr Operation<NoReply(StatementNumber)> kCloseResult{44, "close_result"};

template <>
inline constexpr std::optional kLastOf<IngestMode> = IngestMode::kReplace;
template <>
inline constexpr std::tuple kMembersOf<IngestOptions> = {
    &IngestOptions::mode, &IngestOptions::temporary, &IngestOptions::key,
    &IngestOptions::partition_by};

struct Described {
  std::vector<Field> columns;
  uint64_t parameters = 0;
};
template <>
inline constexpr std::tuple kMembersOf<Described> = {&Described::columns, &Described::parameters};

inline constexpr Operation<uint64_t(StatementNumber, std::string_view,
                                    std::vector<std::vector<Parameter>>)>
    kRunMany{45, "run_many"};
inline constexpr Operation<Described(StatementNumber, std::string_view, std::vector<Parameter>)>
    kDescribeSql{46, "describe_sql"};
inline constexpr Operation<uint64_t(StatementNumber, Name, std::vector<Field>, IngestOptions)>
    kIngest{47, "ingest"};
// The server asks for the rows of an ingest.
inline constexpr Operation<RowPage()> kReadRows{102, "read_rows"};

// The client's files, which the server asks for while a statement runs.

struct FileOffer {
  // The file itself, with an empty path, or one within the folder.
  struct Entry {
    std::string path;
    uint64_t bytes = 0;  // 0 for a pipe.
  };
  // Lets a server on the same machine see whether it can read the file where it lies.
  struct Identity {
    std::string path;
    uint64_t device = 0;
    uint64_t inode = 0;
  };

  // These two are as in InputPlace.
  std::string name;
  std::optional<std::string> read_ahead;
  bool is_folder = false;
  std::vector<Entry> entries;
  std::optional<Identity> identity;
};
template <>
inline constexpr std::tuple kMembersOf<FileOffer::Entry> = {&FileOffer::Entry::path,
                                                            &FileOffer::Entry::bytes};
template <>
inline constexpr std::tuple kMembersOf<FileOffer::Identity> = {
    &FileOffer::Identity::path, &FileOffer::Identity::device, &FileOffer::Identity::inode};
template <>
inline constexpr std::tuple kMembersOf<FileOffer> = {&FileOffer::name, &FileOffer::read_ahead,
                                                     &FileOffer::is_folder, &FileOffer::entries,
                                                     &FileOffer::identity};

// Takes the path as the user wrote it.
inline constexpr Operation<FileOffer(std::string)> kOfferFile{100, "offer_file"};
// Gives the next bytes of an entry of the last offer, or none at its end.
inline constexpr Operation<SharedBytes(uint64_t)> kReadFile{101, "read_file"};

}  // namespace colonnade::remote
