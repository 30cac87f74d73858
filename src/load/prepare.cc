#include "load/prepare.h"

#include <array>

namespace colonnade {

void PrepareForQueries(const std::shared_ptr<const SqlTable>& table, Warehouse& warehouse,
                       const CancelToken& cancel, std::vector<std::string>& notices) {
  if (!table || !table->mapping) return;
  try {
    warehouse.Read(std::array{TableRead{table}}, cancel);
    warehouse.Settle(cancel);
  } catch (const Error& error) {
    notices.push_back(fmt::format("The rows are stored, but preparing them for queries stopped: {}",
                                  error.what()));
  }
}

}  // namespace colonnade
