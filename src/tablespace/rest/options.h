#pragma once

#include <cstddef>

namespace colonnade::tablespace {

// The defaults are Splout's, where it has the setting.
struct RestOptions {
  // Of one query. Passing one is an error.
  size_t max_rows = 50'000;
  size_t max_millis = 15'000;
  size_t max_bytes = size_t{256} << 20;
  // A query that takes this long is counted and logged.
  size_t slow_millis = 2'500;
  size_t max_deploy_seconds = 36'000;
  size_t kept_versions = 10;
  // Whether `callback` is honoured. Any site's page can then read what the browser's user may.
  bool jsonp = false;
};

}  // namespace colonnade::tablespace
