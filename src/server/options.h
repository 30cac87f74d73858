#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/database.h"
#include "service/gate.h"
#include "service/service.h"
#include "tablespace/rest/options.h"

namespace colonnade {

struct Port {
  enum class Protocol : uint8_t { kThrift1, kThrift2, kHive, kRest, kHttp, kFlight };

  // HBase's Thrift clients cannot, and are known by their address.
  bool logs_in() const { return protocol != Protocol::kThrift1 && protocol != Protocol::kThrift2; }

  Protocol protocol;
  std::string_view name;  // As in `--NAME-port`.
  std::string_view purpose;
  std::optional<uint16_t> number;  // None if it is off. With 0 the system picks.
};

struct ServerOptions {
  std::string location;  // A folder, or a cluster's URL.
  DatabaseOptions database;
  std::string listen = "127.0.0.1";
  std::array<Port, 6> ports = {{
      {Port::Protocol::kThrift1, "hbase", "HBase Thrift 1", 9090},
      {Port::Protocol::kThrift2, "thrift2", "HBase Thrift 2", 9091},
      {Port::Protocol::kHive, "hive", "HiveServer2", 10000},
      {Port::Protocol::kRest, "rest", "HBase REST", 8080},
      {Port::Protocol::kHttp, "http", "The console, the HTTP APIs and Colonnade's clients", 4412},
      {Port::Protocol::kFlight, "flight", "Arrow Flight SQL", 32010},
  }};
  std::filesystem::path tls_certificate;
  std::filesystem::path tls_key;
  GateOptions gate;
  ServiceLimits limits;
  tablespace::RestOptions tablespaces;
  Durability hbase_durability = Durability::kSynced;
  Log::Level log_level = Log::Level::kInfo;
  // In a cluster.
  std::string advertised_host;
  size_t tidy_seconds = 60;
};

}  // namespace colonnade
