#include "sql/statements/result.h"

#include <string_view>
#include <utility>

namespace colonnade {

Result TextResult(const std::vector<std::string>& column_names,
                  const std::vector<std::string>& cells) {
  Result result;
  Batch batch{.rows = cells.size() / column_names.size()};
  for (size_t column = 0; column < column_names.size(); ++column) {
    VectorBuilder values(TypeId::kString);
    for (size_t i = column; i < cells.size(); i += column_names.size()) {
      values.Append(std::string_view(cells[i]));
    }
    batch.columns.push_back(values.Finish());
    result.columns.push_back({column_names[column], TypeId::kString});
  }
  result.rows = StreamOf(std::move(batch));
  return result;
}

}  // namespace colonnade
