// VALUES is converted a column at a time: literals of one kind are cast together, as one vector.

#include <algorithm>
#include <utility>

#include "expr/functions.h"
#include "sql/analyse/binder.h"
#include "sql/parse/literals.h"
#include "sql/parse/statement_error.h"
#include "types/cast.h"

namespace colonnade::analysis {
namespace {

using Cell = ast::Values::Cell;

// Gathers a column whose values come in several types.
class MixedColumn {
 public:
  explicit MixedColumn(size_t rows) { part_of_row_.reserve(rows); }

  // Where the next row's value must be appended.
  VectorBuilder& Next(const Type& type) {
    if (parts_.empty() || parts_[latest_].type != type) {
      latest_ =
          static_cast<uint32_t>(std::ranges::find(parts_, type, &Part::type) - parts_.begin());
      if (latest_ == parts_.size()) parts_.push_back({type, VectorBuilder(type)});
    }
    part_of_row_.push_back(latest_);
    return parts_[latest_].values;
  }

  void AppendNull(const Type& column_type) {
    Next(parts_.empty() ? column_type : parts_[latest_].type).AppendNull();
  }

  Vector Finish(const Type& type) {
    if (parts_.size() == 1) return Convert(parts_.front(), type);
    VectorBuilder all(type);
    std::vector<uint32_t> next_of_part;
    for (Part& part : parts_) {
      next_of_part.push_back(static_cast<uint32_t>(all.size()));
      all.AppendAll(Convert(part, type));
    }
    std::vector<uint32_t> order = std::move(part_of_row_);
    for (uint32_t& entry : order) entry = next_of_part[entry]++;
    return all.Finish().Take(order);
  }

 private:
  struct Part {
    Type type;
    VectorBuilder values;
  };

  static Vector Convert(Part& part, const Type& type) {
    if (part.type == type) return part.values.Finish();
    if (!CanCast(part.type, type)) {
      Fail(ErrorCode::kInvalid, "a value of type {} cannot become {}", part.type.ToString(),
           type.ToString());
    }
    // Through an expression, which knows the session's time zone.
    const size_t rows = part.values.size();
    return Evaluate(*MakeCast(MakeColumn(0, part.type), type), {{part.values.Finish()}, rows});
  }

  std::vector<Part> parts_;
  std::vector<uint32_t> part_of_row_;
  uint32_t latest_ = 0;
};

class ValuesAnalyser {
 public:
  ValuesAnalyser(const ast::Values& values, const Surroundings& around) : values_(values) {
    const Scope no_columns;
    Binder binder(no_columns, around, {.name = "VALUES"});
    constants_.reserve(values.exprs.size());
    for (const ast::Expr& expr : values.exprs) constants_.push_back(binder.BindConstant(expr));
  }

  Type CommonTypeOf(size_t column) const {
    Type common;
    for (size_t i = column; i < values_.cells.size(); i += values_.names.size()) {
      const Type type = TypeOf(values_.cells[i]);
      const std::optional<Type> wider = CommonType(common, type);
      if (!wider) {
        Fail(ErrorCode::kInvalid, "{} and {} have no common type", common.ToString(),
             type.ToString());
      }
      common = *wider;
    }
    return common;
  }

  Vector Column(size_t column, const Type& type) const {
    const Type string = TypeId::kString;
    const Type integer = TypeId::kBigInt;
    MixedColumn mixed(values_.rows());
    for (size_t i = column; i < values_.cells.size(); i += values_.names.size()) {
      const Cell& cell = values_.cells[i];
      if (cell.kind == Cell::Kind::kString) {
        mixed.Next(string).Append(cell.text);
      } else if (cell.kind == Cell::Kind::kNull || cell.kind == Cell::Kind::kDefault) {
        mixed.AppendNull(type);
      } else if (cell.kind == Cell::Kind::kExpr) {
        mixed.Next(ConstantOf(cell).type).AppendValue(ConstantOf(cell).constant);
      } else if (cell.is_decimal) {
        mixed.Next(Type::Decimal(Type::kMaxNarrowPrecision, cell.scale)).Append(cell.number);
      } else {
        mixed.Next(integer).Append(cell.number);
      }
    }
    return mixed.Finish(type);
  }

 private:
  const Expr& ConstantOf(const Cell& cell) const {
    return *constants_[static_cast<size_t>(cell.number)];
  }

  Type TypeOf(const Cell& cell) const {
    if (cell.kind == Cell::Kind::kNumber) return PlainNumberLiteral(cell, 0).type;
    if (cell.kind == Cell::Kind::kExpr) return ConstantOf(cell).type;
    return cell.kind == Cell::Kind::kString ? TypeId::kString : TypeId::kVoid;
  }

  const ast::Values& values_;
  std::vector<ExprPtr> constants_;
};

}  // namespace

Relation AnalyseValues(const ast::Values& values, const Surroundings& around,
                       std::span<const Type> types) {
  const ValuesAnalyser analyser(values, around);
  const bool types_given = types.size() == values.names.size();
  Batch rows{.rows = values.rows()};
  std::vector<std::string> names;
  for (size_t i = 0; i < values.names.size(); ++i) {
    const std::string& alias = values.names[i].text;
    names.push_back(alias.empty() ? fmt::format("col{}", i + 1) : alias);
    try {
      rows.columns.push_back(analyser.Column(i, types_given ? types[i] : analyser.CommonTypeOf(i)));
    } catch (const Error& error) {
      FailAt(values.offset, error.code(), "In column {} of VALUES, {}", i + 1, error.what());
    }
  }
  return {around.state.builder.Values(std::move(rows)), std::move(names)};
}

}  // namespace colonnade::analysis
