#pragma once

// What the shells and `import` add to remote/wire/operations.h.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "hql/parse/fault.h"
#include "remote/wire/operations.h"
#include "shells/workbench.h"

namespace colonnade::remote {

template <>
inline constexpr std::tuple kMembersOf<Typed> = {&Typed::before, &Typed::after};
template <>
inline constexpr std::tuple kMembersOf<Vocabulary> = {&Vocabulary::keywords, &Vocabulary::names};

inline constexpr Operation<Vocabulary(Typed)> kComplete{50, "complete"};

// As `Europe/Paris`. Empty stands for the server's zone.
using ZoneName = std::string;

// HQL.

// An HqlError, which unlike a Failure keeps its class.
struct HqlRefusal {
  hql::Fault fault = hql::Fault::kBadCommand;
  std::string message;
};
template <>
inline constexpr std::optional kLastOf<hql::Fault> = hql::Fault::kNamespaceExists;
template <>
inline constexpr std::tuple kMembersOf<HqlRefusal> = {&HqlRefusal::fault, &HqlRefusal::message};

struct HqlOutcome {
  std::optional<HqlRefusal> refusal;
  bool stops_server = false;
};
template <>
inline constexpr std::tuple kMembersOf<HqlOutcome> = {&HqlOutcome::refusal,
                                                      &HqlOutcome::stops_server};

// Takes whether times print as nanoseconds.
inline constexpr Operation<SessionKey(bool, ZoneName)> kOpenHql{51, "open_hql"};
inline constexpr Operation<HqlOutcome(StatementNumber, std::string_view, TextPosition)> kRunHql{
    52, "run_hql"};
inline constexpr Operation<HqlOutcome(StatementNumber, std::string_view)> kUseNamespace{
    53, "use_namespace"};

// The HBase shell.

template <>
inline constexpr std::optional kLastOf<hbase::Token::Kind> = hbase::Token::Kind::kEnd;
template <>
inline constexpr std::tuple kMembersOf<hbase::Token> = {&hbase::Token::kind, &hbase::Token::text,
                                                        &hbase::Token::position};

// Takes Settings::at_prompt and Settings::iso_times.
inline constexpr Operation<SessionKey(bool, bool, ZoneName)> kOpenHBase{54, "open_hbase"};
// Takes the terminal's width last, and returns whether the shell goes on.
inline constexpr Operation<bool(StatementNumber, std::vector<hbase::Token>, uint16_t)> kRunHBase{
    55, "run_hbase"};

// Import.

template <>
inline constexpr std::optional kLastOf<FileFormat> = FileFormat::kOrc;
template <>
inline constexpr std::tuple kMembersOf<FileOptions> = {
    &FileOptions::format, &FileOptions::skip_lines, &FileOptions::delimiter,
    &FileOptions::header, &FileOptions::quotes,     &FileOptions::column_names};

// The encoding comes last, and only if there is one, so that peers that lack it can still import.
template <>
struct Codec<ImportOptions> {
  static void Put(std::string& out, const ImportOptions& options) {
    std::apply([&](auto... member) { (Encode(out, options.*member), ...); }, kMembers);
    if (!options.file_options.encoding.empty()) Encode(out, options.file_options.encoding);
  }
  static ImportOptions Get(Decoder& in) {
    ImportOptions options;
    const auto get = [&]<typename Member>(Member& member) { member = in.Get<Member>(); };
    std::apply([&](auto... member) { (get(options.*member), ...); }, kMembers);
    if (!in.done()) get(options.file_options.encoding);
    return options;
  }

  static constexpr std::tuple kMembers = {&ImportOptions::files,      &ImportOptions::file_options,
                                          &ImportOptions::table,      &ImportOptions::key,
                                          &ImportOptions::null_texts, &ImportOptions::types,
                                          &ImportOptions::all_strings};
};

template <>
inline constexpr std::tuple kMembersOf<Importer::Outcome> = {
    &Importer::Outcome::messages, &Importer::Outcome::table, &Importer::Outcome::upserted,
    &Importer::Outcome::rows};

inline constexpr Operation<SessionKey()> kOpenImport{56, "open_import"};
inline constexpr Operation<Importer::Outcome(StatementNumber, ImportOptions)> kRunImport{
    57, "run_import"};

// From the server, while a statement runs. They are the calls of hql::Host, hql::OutputFile,
// hbase::Console and Importer::Progress.

inline constexpr Operation<NoReply(std::string_view)> kPrint{110, "print"};
inline constexpr Operation<NoReply(std::string_view)> kInform{111, "inform"};
inline constexpr Operation<NoReply(std::string_view)> kWarn{112, "warn"};
inline constexpr Operation<NoReply(std::string_view, std::optional<double>)> kProgress{113,
                                                                                       "progress"};
inline constexpr Operation<void(std::string)> kCreateOutput{114, "create_output"};
inline constexpr Operation<NoReply(std::string_view)> kWriteOutput{115, "write_output"};
// Fails if a write did.
inline constexpr Operation<void()> kCommitOutput{116, "commit_output"};

}  // namespace colonnade::remote
