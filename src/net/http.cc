#include "net/http.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <boost/beast/http/parser.hpp>
#include <charconv>
#include <iterator>

#include "base/error.h"
#include "net/basic_credentials.h"
#include "net/gzip.h"

namespace colonnade::net {
namespace {

namespace http = boost::beast::http;

constexpr size_t kMaxHeaderBytes = 65'535;
static_assert(kMaxHeaderBytes < Connection::kMaxPeekBytes);
// A longer body that a handler leaves unread closes the connection.
constexpr size_t kMaxSkippedBodyBytes = 1 << 20;
constexpr size_t kMinGzipBytes = 1 << 10;
constexpr size_t kMaxResponseBytes = 64 << 20;

std::string_view View(boost::core::string_view text) { return {text.data(), text.size()}; }

// `plus` is what a + stands for.
std::string Unescape(std::string_view text, char plus) {
  std::string decoded(text.size(), '\0');
  size_t size = 0;
  for (const char* at = text.begin(); at != text.end(); ++at) {
    auto byte = static_cast<uint8_t>(*at == '+' ? plus : *at);
    if (*at == '%') {
      if (text.end() - at < 3 || std::from_chars(at + 1, at + 3, byte, 16).ptr != at + 3) {
        Fail(ErrorCode::kInvalid, "A % in a URL must be followed by two hex digits");
      }
      at += 2;
    }
    decoded[size++] = static_cast<char>(byte);
  }
  decoded.resize(size);
  return decoded;
}

// The bytes that have been parsed and not yet taken. Beast's string_body would reserve room for the
// whole body.
struct ArrivedBody {
  using value_type = std::string;

  struct reader {
    reader(auto& /*header*/, std::string& body) : bytes(body) {}
    static void init(const auto& /*length*/, boost::beast::error_code& error) { error = {}; }
    static void finish(boost::beast::error_code& error) { error = {}; }

    size_t put(const auto& buffers, boost::beast::error_code& error) {
      const size_t before = bytes.size();
      bytes.resize(before + boost::asio::buffer_size(buffers));
      error = {};
      return boost::asio::buffer_copy(boost::asio::buffer(bytes) + before, buffers);
    }

    std::string& bytes;
  };
};

// Reads one request or response, and not a byte more.
template <bool kIsRequest>
class MessageReader {
 public:
  explicit MessageReader(Connection& connection) : connection_(connection) {
    parser_.header_limit(kMaxHeaderBytes);
    parser_.body_limit(boost::none);
    while (!parser_.is_header_done()) Advance();
  }

  const auto& message() const { return parser_.get(); }
  bool done() const { return parser_.is_done(); }
  bool BodyMayFit(size_t max_bytes) const {
    return parser_.content_length().value_or(0) <= max_bytes;
  }
  bool chunked() const { return parser_.chunked(); }

  void StreamBody(uint64_t max_bytes, const std::function<void(std::string_view)>& take) {
    std::string& arrived = parser_.get().body();
    uint64_t taken = 0;
    while (BodyMayFit(max_bytes) && taken + arrived.size() <= max_bytes) {
      if (!arrived.empty()) take(arrived);
      taken += arrived.size();
      arrived.clear();
      if (done()) return;
      Advance();
    }
    Fail(ErrorCode::kLimit, "The body is longer than the limit of {} bytes", max_bytes);
  }

 private:
  void Advance() {
    const std::string_view bytes = connection_.Peek(wanted_);
    boost::beast::error_code error;
    const size_t used = parser_.put(boost::asio::buffer(bytes.data(), bytes.size()), error);
    connection_.Consume(used);
    wanted_ = error == http::error::need_more ? bytes.size() - used + 1 : 1;
    if (error == http::error::header_limit || wanted_ > Connection::kMaxPeekBytes) {
      Fail(ErrorCode::kLimit, "HTTP headers may have at most {} bytes", kMaxHeaderBytes);
    }
    if (error && error != http::error::need_more) {
      Fail(ErrorCode::kInvalid, "This is not valid HTTP: {}", error.message());
    }
  }

  Connection& connection_;
  http::parser<kIsRequest, ArrivedBody> parser_;
  size_t wanted_ = 1;
};

void AppendHeader(std::string& head, std::string_view name, std::string_view value) {
  if (value.find_first_of("\r\n") != std::string_view::npos) {
    Fail(ErrorCode::kInvalid, "The HTTP header {} cannot hold a line break", name);
  }
  fmt::format_to(std::back_inserter(head), "{}: {}\r\n", name, value);
}

std::string ResponseHead(int status, std::string_view content_type, const HttpHeaders& headers) {
  std::string head = fmt::format("HTTP/1.1 {} {}\r\nX-Content-Type-Options: nosniff\r\n", status,
                                 View(http::obsolete_reason(http::int_to_status(status))));
  if (!content_type.empty()) AppendHeader(head, "Content-Type", content_type);
  for (const auto& [name, value] : headers) AppendHeader(head, name, value);
  return head;
}

class ServerExchange final : public HttpExchange {
 public:
  explicit ServerExchange(Connection& connection)
      : connection_(connection),
        reader_(connection),
        keep_alive_(request().keep_alive() && request().version() == 11),
        awaits_continue_(absl::EqualsIgnoreCase(Header("Expect"), "100-continue")) {}

  std::string_view method() const override { return View(request().method_string()); }
  std::string_view path() const override { return target().substr(0, target().find('?')); }

  std::multimap<std::string, std::string> query() const override {
    const auto decode = [](std::string_view text) { return Unescape(text, /*plus=*/' '); };
    std::multimap<std::string, std::string> pairs;
    if (target().size() == path().size()) return pairs;
    for (const std::string_view item :
         absl::StrSplit(target().substr(path().size() + 1), '&', absl::SkipEmpty())) {
      const std::pair<std::string_view, std::string_view> parts =
          absl::StrSplit(item, absl::MaxSplits('=', 1));
      pairs.emplace(decode(parts.first), decode(parts.second));
    }
    return pairs;
  }

  std::string_view Header(std::string_view name) const override {
    return View(request()[boost::core::string_view(name)]);
  }

  std::optional<Credentials> BasicCredentials() const override {
    return ParseBasicCredentials(Header("Authorization"));
  }

  std::string ReadBody(size_t max_bytes) override {
    if (const std::string_view coding = Header("Content-Encoding");
        !coding.empty() && !absl::EqualsIgnoreCase(coding, "identity")) {
      Fail(ErrorCode::kUnsupported,
           "A body with Content-Encoding: {:.40} is not supported. Send it unpacked", coding);
    }
    std::string body;
    StreamBody(max_bytes, [&](std::string_view part) { body += part; });
    return body;
  }

  void StreamBody(uint64_t max_bytes, const std::function<void(std::string_view)>& take) override {
    if (reader_.BodyMayFit(max_bytes) && std::exchange(awaits_continue_, false)) {
      connection_.Write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    reader_.StreamBody(max_bytes, take);
  }

  void OfferGzip() override { offers_gzip_ = true; }
  bool answered() const override { return state_ != State::kOpen; }

  void Respond(int status, std::string_view content_type, std::string_view body,
               const HttpHeaders& headers = {}) override {
    constexpr size_t kMaxCopiedBytes = 256 << 10;
    std::string head = Head(status, content_type, headers);
    std::string packed;
    if (body.size() >= kMinGzipBytes && ChooseGzip(head))
      body = packed = Gzip().Compress(body, true);
    const bool has_body = status != 204 && status != 304;
    if (has_body) AppendHeader(head, "Content-Length", fmt::to_string(body.size()));
    head += "\r\n";
    if (!has_body || method() == "HEAD") body = {};
    if (body.size() <= kMaxCopiedBytes) head += std::exchange(body, {});
    state_ = State::kAnswered;
    connection_.Write(head);
    connection_.Write(body);
  }

  void BeginResponse(int status, std::string_view content_type,
                     const HttpHeaders& headers = {}) override {
    std::string head = Head(status, content_type, headers);
    if (chunks()) AppendHeader(head, "Transfer-Encoding", "chunked");
    if (ChooseGzip(head)) gzip_.emplace();
    state_ = State::kStreaming;
    connection_.Write(head + "\r\n");
  }

  void WriteBody(std::string_view bytes) override {
    if (!bytes.empty()) WritePart(gzip_ ? gzip_->Compress(bytes, false) : bytes);
  }

  Connection& Upgrade(std::string_view protocol) override {
    const HttpHeaders headers = {{"Connection", "Upgrade"}, {"Upgrade", std::string(protocol)}};
    state_ = State::kUpgraded;
    connection_.Write(ResponseHead(101, {}, headers) + "\r\n");
    return connection_;
  }

  Connection& connection() override { return connection_; }

  // Returns whether another request may follow.
  bool Answer(const std::function<void(HttpExchange&)>& handle) {
    try {
      handle(*this);
    } catch (const Error& error) {
      if (state_ == State::kStreaming || state_ == State::kUpgraded) throw;
      if (state_ == State::kOpen) {
        Respond(HttpStatusOf(error.code()), kPlainText, fmt::format("{}\n", error.what()));
      }
    }
    if (gzip_) WritePart(gzip_->Compress({}, true));
    if (state_ == State::kStreaming && chunks() && method() != "HEAD") {
      connection_.Write("0\r\n\r\n");
    }
    if (state_ == State::kOpen || state_ == State::kUpgraded || !keep_alive_) return false;
    if (!reader_.done()) reader_.StreamBody(kMaxSkippedBodyBytes, [](std::string_view) {});
    return true;
  }

 private:
  enum class State : uint8_t { kOpen, kAnswered, kStreaming, kUpgraded };

  const http::request<ArrivedBody>& request() const { return reader_.message(); }
  std::string_view target() const { return View(request().target()); }
  // HTTP/1.0 ends a body by closing.
  bool chunks() const { return request().version() == 11; }

  bool ChooseGzip(std::string& head) const {
    if (!offers_gzip_) return false;
    AppendHeader(head, "Vary", "Accept-Encoding");
    if (!AcceptsGzip(*this)) return false;
    AppendHeader(head, "Content-Encoding", "gzip");
    return true;
  }

  void WritePart(std::string_view bytes) {
    if (method() == "HEAD") return;
    if (chunks()) {
      connection_.Write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
    } else {
      connection_.Write(bytes);
    }
  }

  std::string Head(int status, std::string_view content_type, const HttpHeaders& headers) {
    if (!reader_.done() &&
        (awaits_continue_ || reader_.chunked() || !reader_.BodyMayFit(kMaxSkippedBodyBytes))) {
      keep_alive_ = false;
    }
    std::string head = ResponseHead(status, content_type, headers);
    if (!keep_alive_) AppendHeader(head, "Connection", "close");
    return head;
  }

  Connection& connection_;
  MessageReader<true> reader_;
  bool keep_alive_;
  bool awaits_continue_;
  bool offers_gzip_ = false;
  std::optional<Gzip> gzip_;  // Of a streamed response.
  State state_ = State::kOpen;
};

HttpResponse Send(Connection& connection, const HttpRequestHead& request,
                  const HttpHeaders& headers) {
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.path);
  AppendHeader(head, "Host", request.host);
  for (const auto& [name, value] : headers) AppendHeader(head, name, value);
  if (const auto& login = request.credentials) {
    AppendHeader(head, "Authorization",
                 "Basic " + absl::Base64Escape(login->user + ":" + login->password));
  }
  if (!request.json_body.empty()) {
    AppendHeader(head, "Content-Type", "application/json");
    AppendHeader(head, "Content-Length", fmt::to_string(request.json_body.size()));
  }
  connection.Write(head.append("\r\n").append(request.json_body));
  MessageReader<false> reader(connection);
  HttpResponse response{static_cast<int>(reader.message().result_int()),
                        std::string(View(reader.message()[http::field::content_type]))};
  reader.StreamBody(kMaxResponseBytes, [&](std::string_view part) { response.body += part; });
  return response;
}

[[noreturn]] void FailAsRefused(const Connection& connection, const HttpResponse& response) {
  const auto& [status, content_type, body] = response;
  // Any other server's page would say little, at length.
  if (content_type != kPlainText) {
    Fail(ErrorCode::kIo, "{} answered with HTTP status {}. Is that Colonnade's HTTP port?",
         connection.peer(), status);
  }
  const ErrorCode code = status == 401 || status == 403   ? ErrorCode::kDenied
                         : status == 413 || status == 503 ? ErrorCode::kLimit
                         : status == 404                  ? ErrorCode::kNotFound
                                                          : ErrorCode::kIo;
  Fail(code, "{}", absl::StripTrailingAsciiWhitespace(body));
}

}  // namespace

int HttpStatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return 400;
    case ErrorCode::kDenied:
      return 403;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kAlreadyExists:
    case ErrorCode::kConflict:
    case ErrorCode::kCancelled:
      return 409;
    case ErrorCode::kLimit:
      return 413;
    case ErrorCode::kUnsupported:
      return 501;
    case ErrorCode::kDamaged:
    case ErrorCode::kIo:
      break;
  }
  return 500;
}

void RefuseHttp(Connection& connection, int status, std::string_view reason) {
  connection.Write(fmt::format("{}Connection: close\r\nContent-Length: {}\r\n\r\n{}\n",
                               ResponseHead(status, kPlainText, {}), reason.size() + 1, reason));
}

void ServeHttp(Connection& connection, const std::function<void(HttpExchange&)>& handle) {
  std::optional<ServerExchange> exchange;
  do {
    try {
      exchange.emplace(connection);
    } catch (const Error& error) {
      RefuseHttp(connection, HttpStatusOf(error.code()), error.what());
      throw;
    }
  } while (exchange->Answer(handle));
}

HttpResponse SendHttp(Connection& connection, const HttpRequestHead& request) {
  return Send(connection, request, {});
}

void RequestUpgrade(Connection& connection, std::string_view host, std::string_view path,
                    std::string_view protocol, const std::optional<Credentials>& credentials) {
  const HttpResponse response =
      Send(connection, {"GET", host, path, credentials},
           {{"Connection", "Upgrade"}, {"Upgrade", std::string(protocol)}});
  if (response.status != 101) FailAsRefused(connection, response);
}

bool AcceptsGzip(const HttpExchange& request) {
  for (const std::string_view item : absl::StrSplit(request.Header("Accept-Encoding"), ',')) {
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(item, ';');
    if (!absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(parts.first), "gzip")) continue;
    double weight = 1;
    return !absl::SimpleAtod(parts.second.substr(parts.second.find('=') + 1), &weight) ||
           weight > 0;
  }
  return false;
}

std::string PercentDecode(std::string_view text) { return Unescape(text, /*plus=*/'+'); }

}  // namespace colonnade::net
