#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <cstdlib>
#include <new>
#include <system_error>

#include "base/error.h"
#include "net/addresses.h"

namespace colonnade::net {
namespace {

std::string TakeTlsError() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the connection was closed";
}

std::shared_ptr<SSL_CTX> NewTlsContext() {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (!context) Fail(ErrorCode::kIo, "Cannot start TLS: {}", TakeTlsError());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  return context;
}

// OpenSSL's own writer raises SIGPIPE, which would end a program that has linked our library.
const BIO_METHOD* QuietSocketWriter() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* writer = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "quiet socket");
    BIO_meth_set_write(writer, [](BIO* bio, const char* bytes, int size) {
      const int socket = SSL_get_rfd(static_cast<SSL*>(BIO_get_data(bio)));
      return static_cast<int>(TEMP_FAILURE_RETRY(::send(socket, bytes, size, MSG_NOSIGNAL)));
    });
    BIO_meth_set_ctrl(writer, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH ? 1 : 0;
    });
    return writer;
  }();
  return method;
}

SSL_CTX& ClientTlsContext() {
  static const std::shared_ptr<SSL_CTX> context = [] {
    std::shared_ptr<SSL_CTX> client = NewTlsContext();
    // OpenSSL's own default is a folder on the machine that built it.
    const char* authorities = std::getenv("SSL_CERT_FILE");
    if (authorities != nullptr) {
      SSL_CTX_load_verify_file(client.get(), authorities);
    } else {
      SSL_CTX_load_verify_dir(client.get(), "/etc/ssl/certs");
    }
    SSL_CTX_set_verify(client.get(), SSL_VERIFY_PEER, nullptr);
    return client;
  }();
  return *context;
}

}  // namespace

TlsIdentity::TlsIdentity(const std::filesystem::path& certificate_chain,
                         const std::filesystem::path& key)
    : context_(NewTlsContext()) {
  SSL_CTX* const context = context_.get();
  if (SSL_CTX_use_certificate_chain_file(context, certificate_chain.c_str()) != 1) {
    Fail(ErrorCode::kInvalid, "Cannot read a PEM certificate from {}: {}",
         certificate_chain.string(), TakeTlsError());
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    Fail(ErrorCode::kInvalid, "Cannot read the certificate's PEM key from {}: {}", key.string(),
         TakeTlsError());
  }
}

TlsStream::TlsStream(int socket, SSL_CTX& context) : ssl_(SSL_new(&context), SSL_free) {
  if (!ssl_ || SSL_set_rfd(ssl_.get(), socket) != 1) throw std::bad_alloc();
  BIO* const writer = BIO_new(QuietSocketWriter());
  if (writer == nullptr) throw std::bad_alloc();
  BIO_set_data(writer, ssl_.get());
  BIO_set_init(writer, 1);
  SSL_set0_wbio(ssl_.get(), writer);
}

TlsStream::TlsStream(int socket, const TlsIdentity& identity)
    : TlsStream(socket, *identity.context_) {
  if (SSL_accept(ssl_.get()) != 1) {
    Fail(ErrorCode::kIo, "The TLS handshake failed: {}", TakeTlsError());
  }
}

TlsStream::TlsStream(int socket, const std::string& host) : TlsStream(socket, ClientTlsContext()) {
  SSL* const ssl = ssl_.get();
  if (!Ip::Parse(host)) SSL_set_tlsext_host_name(ssl, host.c_str());
  if (SSL_set1_host(ssl, host.c_str()) == 1 && SSL_connect(ssl) == 1) return;
  const std::string reason = TakeTlsError();
  if (const auto verdict = SSL_get_verify_result(ssl); verdict != X509_V_OK) {
    Fail(ErrorCode::kIo,
         "The certificate of {} is not trusted: {}. SSL_CERT_FILE can name the one that signed it",
         host, X509_verify_cert_error_string(verdict));
  }
  Fail(ErrorCode::kIo, "The TLS handshake with {} failed: {}", host, reason);
}

size_t TlsStream::Receive(std::span<char> buffer) {
  size_t received = 0;
  while (SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &received) != 1) {
    // A signal looks like a socket that is not ready.
    if (SSL_get_error(ssl_.get(), 0) == SSL_ERROR_WANT_READ) continue;
    ERR_clear_error();
    return 0;
  }
  return received;
}

bool TlsStream::Send(std::string_view bytes) {
  size_t sent = 0;
  if (bytes.empty() || SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &sent) == 1) {
    return true;
  }
  ERR_clear_error();
  return false;
}

void TlsStream::Close() {
  SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

}  // namespace colonnade::net
