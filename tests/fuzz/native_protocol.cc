#include "fuzz/protocols.h"
#include "fuzz/recorded_connection.h"
#include "remote/wire/operations.h"
#include "sql/parse/literals.h"

namespace colonnade::fuzz {
namespace {

using remote::Channel;
using remote::Frame;
using remote::Operation;

// What the receiver does first with a value.
void UseDecoded(const auto& /*value*/) {}
void UseDecoded(const Field& field) { field.type.ToString(); }
void UseDecoded(const Parameter& parameter) {
  Accepts([&] { ParameterLiteral(parameter, 0); });
}
void UseDecoded(const remote::CellPage& page) {
  Cell cell;
  for (ByteReader in(page.cells.bytes); !in.done();) remote::DecodeCell(in, cell);
}
template <typename T>
void UseDecoded(const std::vector<T>& items) {
  for (const T& item : items) UseDecoded(item);
}

template <typename... Values>
std::string Reencode(const Frame& frame) {
  std::string bytes;
  std::apply(
      [&](const auto&... value) { ((UseDecoded(value), remote::Encode(bytes, value)), ...); },
      frame.Decode<Values...>());
  return bytes;
}

template <typename... Values>
void CheckCodecs(const Frame& frame, Channel& channel) try {
  const std::string once = Reencode<Values...>(frame);
  std::string twice;
  Require(Accepts([&] { twice = Reencode<Values...>({.body = {once}}); }) && twice == once,
          "a message reads back");
} catch (const Error& error) {
  channel.Refuse(remote::Failure::Of(error));
}

// A frame's kind names an operation. With this bit, it holds that operation's reply.
constexpr uint8_t kIsReply = 0x80;

template <typename Reply, typename... Arguments>
void CheckFrameOf(const Operation<Reply(Arguments...)>& operation, const Frame& frame,
                  Channel& channel) {
  if (frame.Is(operation)) CheckCodecs<Arguments...>(frame, channel);
  if constexpr (!std::is_void_v<Reply>) {
    if (frame.kind == (operation.number | kIsReply)) CheckCodecs<Reply>(frame, channel);
  }
}

template <typename Signature, typename... Given>
std::string RequestOf(const Operation<Signature>& operation, const Given&... given) {
  RecordedConnection connection({}, 1);
  Channel(connection, kMessageBytes).Send(operation, given...);
  return connection.written();
}

template <typename Reply, typename... Arguments>
std::string ReplyOf(const Operation<Reply(Arguments...)>& operation, const Reply& reply) {
  const auto kind = static_cast<uint8_t>(operation.number | kIsReply);
  return RequestOf(Operation<remote::NoReply(Reply)>{kind, operation.name}, reply);
}

}  // namespace

void ConverseNatively(net::Connection& connection) {
  using namespace remote;
  Channel channel(connection, kMessageBytes);
  while (!connection.PeerHasLeft()) {
    const Frame frame = channel.Receive();
    // Between them, these use every codec.
    std::apply([&](const auto&... operation) { (CheckFrameOf(operation, frame, channel), ...); },
               std::tie(kCreateTable, kBatch, kCheckAndApply, kMultiGet, kScan, kRunSql, kIngest,
                        kOfferFile));
  }
}

std::vector<std::string> NativeSeeds() {
  using namespace remote;
  using namespace std::chrono_literals;
  const RowMutation row = RowMutation{"key"}.Put("f", "q", "v").Put("f", "r", "w", 5);
  const ReadOptions read{.columns = {{"f"}, {"g", "q"}}};
  const std::vector<Parameter> parameters = {nullptr,
                                             true,
                                             int64_t{7},
                                             0.5,
                                             "text",
                                             Binary{"b"},
                                             DecimalText{"1.5"},
                                             std::chrono::sys_days(),
                                             MicroTimestamp{},
                                             Timestamp(),
                                             5ns};
  const std::vector<Field> fields = {
      {"a", Type::Map(Type::Varchar(5), Type::Array(Type::Decimal(9, 2)))},
      {"b", Type::Nested(TypeId::kStruct, {{"c", TypeId::kTimestampLocal}})}};
  const Batch batch{{Vector::Repeat(TypeId::kString, "s", 2), Vector::Repeat(TypeId::kInt, {}, 2),
                     Vector::Repeat(TypeId::kTimestamp, Int128{1}, 2)},
                    2};
  const Row cells{.cells = {{"key", "f", "q", "v", 5, Op::kPut, true, 1},
                            {"key", "g", "", "", 4, Op::kDeleteFamily, false, 2, 9}}};
  std::string page;
  CellEncoder encoder(page);
  for (const Cell& cell : cells.cells) encoder.Add(cell);
  const Sequel failed{.failure = Failure{ErrorCode::kIo, "why"}};
  return {
      RequestOf(kCreateTable, "t", TableOptions{.families = {{"f"}}}),
      RequestOf(kBatch, "t", std::vector{row}, Durability::kSynced) +
          ReplyOf(kBatch, std::vector<CellResult>(2)),
      RequestOf(kCheckAndApply, "t", CellCheck{"f", "q", "v"}, row, Durability::kRelaxed),
      RequestOf(kMultiGet, "t", Names{"a", "b"}, read) + ReplyOf(kMultiGet, std::vector{cells}),
      RequestOf(kScan, "t", ScanOptions{.cells = read}, 100U) + ReplyOf(kScan, {{page}, failed}),
      RequestOf(kRunSql, 1U, "SELECT ?", TextPosition{}, parameters),
      ReplyOf(kRunSql, {fields, 3, {"note"}, "default", {{batch}}}),
      RequestOf(kIngest, 1U, "t", fields, IngestOptions{}),
      ReplyOf(kOfferFile, {"name", "ahead", true, {{"a", 5}}, FileOffer::Identity{"p", 1, 2}}),
  };
}

}  // namespace colonnade::fuzz
