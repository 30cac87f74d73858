#include "hql/statements/host.h"

#include <unistd.h>

#include <cstdio>

#include "base/file.h"

namespace colonnade::hql {

InputFile Host::OpenInput(const std::string& path) {
  const InputPlace place = FindInput(path);
  if (!place.read_ahead) return {place.path, place.name};
  if (place.path.empty()) return {STDIN_FILENO, place.name, *place.read_ahead};
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(place.path.c_str(), "rbe"),
                                                   std::fclose);
  if (!file) FailWithErrno("open", place.name);
  return {::fileno(file.get()), place.name, *place.read_ahead};
}

}  // namespace colonnade::hql
