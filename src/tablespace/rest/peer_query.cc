#include "tablespace/rest/peer_query.h"

#include "tablespace/versions/placement.h"
#include "types/value_coding.h"

namespace colonnade::tablespace {
namespace {

// In the place of an ErrorCode.
constexpr char kAnswered = -1;

}  // namespace

void AppendAccess(std::string& out, const Access& access) {
  AppendSized(out, access.user);
  AppendVarint(out, access.grants.size());
  for (const auto& [database, right] : access.grants) {
    AppendSized(out, database);
    out += static_cast<char>(right);
  }
}

Access ReadAccess(ByteReader& in) {
  Access access{.user = std::string(in.Sized()), .grants = {}};
  for (uint64_t left = in.Varint(); left > 0; --left) {
    const std::string_view database = in.Sized();
    access.grants.emplace(database, static_cast<Right>(in.Byte()));
  }
  return access;
}

std::string EncodePeerQuery(const Access& access, const VersionRecord& version,
                            const Query& query) {
  std::string out(1, static_cast<char>(PeerCall::kQuery));
  AppendAccess(out, access);
  AppendSized(out, version.tablespace);
  AppendVarint(out, version.number);
  AppendVarint(out, query.shard.value());
  AppendSized(out, query.sql);
  for (const Parameter& parameter : query.parameters) {
    AppendSized(out, parameter.name);
    AppendTaggedValue(out, parameter.value);
  }
  return out;
}

PeerQuery::PeerQuery(ByteReader in)
    : access(ReadAccess(in)),
      tablespace(in.Sized()),
      version(in.Varint()),
      shard(static_cast<int>(in.Varint())),
      sql(in.Sized()) {
  while (!in.done()) parameters.push_back({std::string(in.Sized()), ReadTaggedValue(in)});
}

std::string EncodePeerAnswer(const JsonAnswer& answer) {
  std::string out(1, kAnswered);
  AppendSized(out, answer.labels);
  return out + answer.rows;
}

std::string EncodePeerFailure(const Error& error) {
  return static_cast<char>(error.code()) + std::string(error.what());
}

std::optional<JsonAnswer> ReadPeerAnswer(std::string_view reply) {
  ByteReader in(reply.substr(1));
  if (reply.front() == kAnswered) {
    return JsonAnswer{.labels = std::string(in.Sized()), .rows = std::string(in.rest())};
  }
  const auto code = static_cast<ErrorCode>(reply.front());
  if (code == ErrorCode::kIo || code == ErrorCode::kDamaged || code == ErrorCode::kNotFound) {
    return std::nullopt;
  }
  throw Error(code, std::string(in.rest()));
}

}  // namespace colonnade::tablespace
