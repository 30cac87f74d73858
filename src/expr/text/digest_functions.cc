#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "base/error.h"
#include "expr/function_table.h"

namespace colonnade {
namespace {

using enum TypeId;

const unsigned char* UnsignedBytes(Text text) {
  return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data());
}

void AppendLowerHex(std::string& out, std::span<const unsigned char> bytes) {
  constexpr Text kDigits = "0123456789abcdef";
  size_t at = out.size();
  out.resize(at + 2 * bytes.size());
  for (const unsigned char byte : bytes) {
    out[at++] = kDigits[byte >> 4];
    out[at++] = kDigits[byte & 15];
  }
}

void RequireOpenSsl(bool succeeded, Text what) {
  if (!succeeded) Fail(ErrorCode::kUnsupported, "OpenSSL could not provide {}", what);
}

ExprPtr BindDigest(Call& call, const char* algorithm) {
  call.Coerce(0, kString);
  const std::shared_ptr<EVP_MD> digest(EVP_MD_fetch(nullptr, algorithm, nullptr), EVP_MD_free);
  RequireOpenSsl(digest != nullptr, algorithm);
  return call.Finish(kString, [digest, algorithm](std::span<const Vector> args, size_t /*rows*/) {
    const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    return Write(kString, args, [&](std::string& out, Text text) {
      std::array<unsigned char, EVP_MAX_MD_SIZE> bytes;
      unsigned size = 0;
      RequireOpenSsl(context && EVP_DigestInit_ex2(context.get(), digest.get(), nullptr) == 1 &&
                         EVP_DigestUpdate(context.get(), text.data(), text.size()) == 1 &&
                         EVP_DigestFinal_ex(context.get(), bytes.data(), &size) == 1,
                     algorithm);
      AppendLowerHex(out, {bytes.data(), size});
    });
  });
}

ExprPtr BindSha2(Call& call) {
  constexpr std::pair<int64_t, const char*> kSizes[] = {{0, "SHA256"},   {1, "SHA1"},
                                                        {224, "SHA224"}, {256, "SHA256"},
                                                        {384, "SHA384"}, {512, "SHA512"}};
  call.Coerce(1, kBigInt);
  call.bound_args = 1;
  for (const auto& [bits, algorithm] : kSizes) {
    if (call.Constant(1) == Value(bits)) return BindDigest(call, algorithm);
  }
  return MakeNull(kString);
}

// As Java's plain `AES`: each block alone, padded as PKCS #5 says.
bool ApplyAes(std::string& out, EVP_CIPHER_CTX* context, Text text, Text key, bool encrypts) {
  constexpr size_t kBlock = 16;
  const EVP_CIPHER* cipher = key.size() == 16   ? EVP_aes_128_ecb()
                             : key.size() == 24 ? EVP_aes_192_ecb()
                             : key.size() == 32 ? EVP_aes_256_ecb()
                                                : nullptr;
  if (cipher == nullptr) return false;
  if (text.empty() && !encrypts) return true;
  CheckBatchSize(text.size());
  RequireOpenSsl(context != nullptr && EVP_CipherInit_ex2(context, cipher, UnsignedBytes(key),
                                                          nullptr, encrypts ? 1 : 0, nullptr) == 1,
                 "AES");
  out.resize(text.size() + 2 * kBlock);
  auto* bytes = reinterpret_cast<unsigned char*>(out.data());
  int most = 0;
  int last = 0;
  const bool valid = EVP_CipherUpdate(context, bytes, &most, UnsignedBytes(text),
                                      static_cast<int>(text.size())) == 1 &&
                     EVP_CipherFinal_ex(context, bytes + most, &last) == 1;
  out.resize(most + last);
  return valid;
}

template <bool kEncrypts>
ExprPtr BindAes(Call& call) {
  call.CoerceAll(kBinary);
  return call.Finish(kBinary, [](std::span<const Vector> args, size_t /*rows*/) {
    const std::shared_ptr<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    Vector result = Write(kBinary, args, [&](std::string& out, Text text, Text key) {
      return ApplyAes(out, context.get(), text, key, kEncrypts);
    });
    // A wrong key leaves errors, which this thread's TLS would take for its own.
    ERR_clear_error();
    return result;
  });
}

ExprPtr BindUuid(Call& call) {
  call.is_volatile = true;
  return call.Finish(kString, [](std::span<const Vector> /*args*/, size_t rows) {
    constexpr size_t kBytes = 16;
    std::vector<unsigned char> random(rows * kBytes);
    RequireOpenSsl(RAND_bytes_ex(nullptr, random.data(), random.size(), 0) == 1, "random numbers");
    Vector result(kString, rows);
    WriteRows(result, [&random](std::string& out, size_t row) {
      const auto bytes = std::span(random).subspan(row * kBytes, kBytes);
      bytes[6] = (bytes[6] & 0x0f) | 0x40;  // Version 4.
      bytes[8] = (bytes[8] & 0x3f) | 0x80;
      AppendLowerHex(out, bytes);
      for (const size_t at : {8, 13, 18, 23}) out.insert(at, 1, '-');
      return true;
    });
    return result;
  });
}

constexpr Function kDigestFunctions[] = {
    {"md5", 1, 1, "md5(s)", "The MD5 digest, in hexadecimal",
     [](Call& c) { return BindDigest(c, "MD5"); }},
    {"sha1 sha", 1, 1, "sha1(s)", "The SHA-1 digest, in hexadecimal",
     [](Call& c) { return BindDigest(c, "SHA1"); }},
    {"sha2", 2, 2, "sha2(s, bits)", "The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal",
     BindSha2},
    {"crc32", 1, 1, "crc32(s)", "The CRC-32 checksum",
     [](Call& c) {
       return c.Map(kBigInt, {kString}, [](Text s) {
         return static_cast<int64_t>(crc32_z(0, UnsignedBytes(s), s.size()));
       });
     }},
    {"aes_encrypt", 2, 2, "aes_encrypt(s, key)",
     "s encrypted with a key of 16, 24 or 32 bytes. The mode is ECB, so equal blocks show",
     BindAes<true>},
    {"aes_decrypt", 2, 2, "aes_decrypt(bytes, key)",
     "The bytes decrypted, or NULL if their padding is wrong", BindAes<false>},
    {"uuid", 0, 0, "uuid()", "A random UUID", BindUuid},
};

}  // namespace

std::span<const Function> DigestFunctions() { return kDigestFunctions; }

}  // namespace colonnade
