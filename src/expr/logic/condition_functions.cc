// Three-valued logic, tests for NULL, and choices between values.

#include <algorithm>

#include "base/error.h"
#include "expr/function_table.h"

namespace colonnade {
namespace {

using enum TypeId;

// Calls `use` with a branch-free test of whether a row of `condition` is `wanted`, and not NULL.
template <typename Use>
auto WithTest(const Vector& condition, bool wanted, const Use& use) {
  const auto* values = condition.values<int64_t>();
  const uint8_t* nulls = condition.nulls();
  const int64_t flip = wanted ? 0 : 1;
  if (nulls == nullptr) return use([=](size_t i) -> int64_t { return values[i] ^ flip; });
  return use([=](size_t i) -> int64_t { return (values[i] ^ flip) & (nulls[i] ^ 1); });
}

ExprPtr BindAssertion(Call& call) {
  call.args[0] = MakeCast(call.args[0], kBoolean);
  // So that it is neither folded, nor run on the entries of a dictionary.
  call.is_volatile = true;
  return call.Finish(kVoid, [](std::span<const Vector> args, size_t rows) {
    for (size_t row = 0; row < rows; ++row) {
      if (args[0].IsNull(row) || args[0].values<int64_t>()[row] == 0) {
        Fail(ErrorCode::kInvalid, "The condition of `assert_true` does not hold");
      }
    }
    return Vector::Repeat(kVoid, {}, rows);
  });
}

// Every argument of a call is computed for every row, so an assertion in one that Hive would skip
// is rewritten to hold in the rows that are skipped.
class AssertionGuard {
 public:
  explicit AssertionGuard(const Call& call)
      : needed_(std::ranges::any_of(call.args, [](const ExprPtr& arg) {
          return AnyNode(*arg, [](const Expr& node) { return node.IsCall("assert_true"); });
        })) {}

  bool needed() const { return needed_; }

  // From now on, rows for which `test(value)` holds are skipped.
  void SkipIf(Text test, const ExprPtr& value) {
    skips_.push_back(MakeCall(test, {Rewrite(value, [](const ExprPtr& node) {
                                return node->IsCall("assert_true") ? MakeNull(kVoid) : nullptr;
                              })}));
  }

  void Guard(ExprPtr& arg) const {
    if (skips_.empty()) return;
    arg = Rewrite(arg, [this](const ExprPtr& node) -> ExprPtr {
      if (!node->IsCall("assert_true")) return nullptr;
      std::vector<ExprPtr> terms = skips_;
      terms.push_back(node->args[0]);
      return MakeCall("assert_true", {MakeCall("or", std::move(terms))});
    });
  }

  // For a call that stops at the first argument for which `test` holds.
  static void GuardInTurn(Call& call, Text test) {
    AssertionGuard guard(call);
    if (!guard.needed()) return;
    for (ExprPtr& arg : call.args) {
      guard.Guard(arg);
      guard.SkipIf(test, arg);
    }
  }

 private:
  bool needed_;
  std::vector<ExprPtr> skips_;
};

// AND is decided by any false term, and OR by any true one. Failing that, NULL spreads.
Vector Connect(std::span<const Vector> terms, size_t rows, bool deciding) {
  Vector result(kBoolean, rows);
  auto* out = result.mutable_values<int64_t>();
  const int64_t undecided = deciding ? 0 : 1;
  for (const Vector& term : terms) {
    result.AddNulls(term);
    WithTest(term, deciding, [&](const auto& decides) {
      if (&term == terms.data()) {
        Fill(out, rows, [=](size_t i) { return decides(i) ^ undecided; });
      } else {
        Fill(out, rows, [=](size_t i) { return ((out[i] ^ undecided) | decides(i)) ^ undecided; });
      }
    });
  }
  if (result.nulls() != nullptr) {
    uint8_t* nulls = result.mutable_nulls();
    Fill(nulls, rows, [=](size_t i) { return nulls[i] & ~(out[i] ^ undecided); });
  }
  return result;
}

ExprPtr BindConnective(Call& call) {
  call.CoerceAll(kBoolean);
  AssertionGuard::GuardInTurn(call, call.name == "or" ? "istrue" : "isfalse");
  return call.Finish(kBoolean,
                     [is_or = call.name == "or"](std::span<const Vector> terms, size_t rows) {
                       return Connect(terms, rows, is_or);
                     });
}

ExprPtr BindNullTest(Call& call) {
  const int64_t flip = call.name == "isnull" ? 0 : 1;
  return call.Finish(kBoolean, [flip](std::span<const Vector> args, size_t rows) {
    const uint8_t* nulls = args[0].nulls();
    if (nulls == nullptr) return Vector::Repeat(kBoolean, flip, rows);
    Vector result(kBoolean, rows);
    Fill(result.mutable_values<int64_t>(), rows, [=](size_t i) { return nulls[i] ^ flip; });
    return result;
  });
}

// Row i comes from `yes` if `test(i)` is 1, and from `no` if it is 0.
template <typename Test>
Vector Choose(const Test& test, const Vector& yes, const Vector& no) {
  const size_t rows = yes.size();
  Vector result(yes.type(), rows);
  WithPhysical(yes.type().physical(), [&]<typename T>(T) {
    Fill(result.mutable_values<T>(), rows,
         [test, a = yes.values<T>(), b = no.values<T>()](size_t i) {
           const T first = a[i];
           const T second = b[i];
           return test(i) != 0 ? first : second;
         });
  });
  if (const uint8_t* nulls = yes.nulls()) {
    Fill(result.mutable_nulls(), rows, [=](size_t i) { return nulls[i] & test(i); });
  }
  if (const uint8_t* nulls = no.nulls()) {
    uint8_t* out = result.mutable_nulls();
    Fill(out, rows, [=](size_t i) { return out[i] | (nulls[i] & ~test(i)); });
  }
  result.KeepStringsOf(yes);
  result.KeepStringsOf(no);
  return result;
}

ExprPtr BindCase(Call& call) {
  call.name = "case";
  if (call.args.size() % 2 == 0) call.args.push_back(MakeNull(kVoid));
  std::vector<size_t> results;
  AssertionGuard guard(call);
  for (size_t i = 0; i + 1 < call.args.size(); i += 2) {
    call.Coerce(i, kBoolean);
    results.push_back(i + 1);
    if (!guard.needed()) continue;
    guard.Guard(call.args[i]);
    AssertionGuard branch = guard;
    branch.SkipIf("isnottrue", call.args[i]);
    branch.Guard(call.args[i + 1]);
    guard.SkipIf("istrue", call.args[i]);
  }
  guard.Guard(call.args.back());
  results.push_back(call.args.size() - 1);
  return call.Finish(call.Unify(results), [](std::span<const Vector> args, size_t /*rows*/) {
    Vector result = args.back();
    for (size_t i = args.size() - 1; i > 0; i -= 2) {
      result = WithTest(args[i - 2], true,
                        [&](const auto& test) { return Choose(test, args[i - 1], result); });
    }
    return result;
  });
}

ExprPtr BindCoalesce(Call& call) {
  AssertionGuard::GuardInTurn(call, "isnotnull");
  return call.Finish(call.UnifyAll(), [](std::span<const Vector> args, size_t /*rows*/) {
    Vector result = args[0];
    for (const Vector& next : args.subspan(1)) {
      const uint8_t* nulls = result.nulls();
      if (nulls == nullptr) break;
      result = Choose([nulls](size_t i) -> int64_t { return nulls[i]; }, next, result);
    }
    return result;
  });
}

ExprPtr BindNullIf(Call& call) {
  return call.Compose([](std::span<const ExprPtr> args) {
    return MakeCall("case", {MakeCall("=", {args[0], args[1]}), MakeNull(kVoid), args[0]});
  });
}

// `x IS TRUE` and its like, which are never NULL.
template <bool kValue, bool kNegated>
ExprPtr BindTruthTest(Call& call) {
  call.Coerce(0, kBoolean);
  const ExprPtr test = MakeCall("<=>", {call.args[0], MakeConstant(int64_t{kValue}, kBoolean)});
  return kNegated ? MakeCall("not", {test}) : test;
}

constexpr Function kConditionFunctions[] = {
    {"and", 2, kAnyNumber, "a AND b", "Whether all the conditions hold", BindConnective},
    {"or", 2, kAnyNumber, "a OR b", "Whether any of the conditions holds", BindConnective},
    {"not !", 1, 1, "NOT a", "The opposite of a condition",
     [](Call& c) { return c.Map(kBoolean, {kBoolean}, [](int64_t value) { return value ^ 1; }); }},
    {"isnull", 1, 1, "x IS NULL", "Whether a value is NULL", BindNullTest},
    {"isnotnull", 1, 1, "x IS NOT NULL", "Whether a value is not NULL", BindNullTest},
    {"istrue", 1, 1, "a IS TRUE", "Whether a condition is true", BindTruthTest<true, false>},
    {"isfalse", 1, 1, "a IS FALSE", "Whether a condition is false", BindTruthTest<false, false>},
    {"isnottrue", 1, 1, "a IS NOT TRUE", "Whether a condition is false or NULL",
     BindTruthTest<true, true>},
    {"isnotfalse", 1, 1, "a IS NOT FALSE", "Whether a condition is true or NULL",
     BindTruthTest<false, true>},
    {"case", 2, kAnyNumber, "CASE [x] WHEN a THEN b ... [ELSE c] END",
     "The result after the first condition that holds", BindCase},
    {"if", 3, 3, "if(condition, a, b)", "a if the condition holds, and else b", BindCase},
    {"coalesce nvl", 1, kAnyNumber, "coalesce(a, ...)", "The first argument that is not NULL",
     BindCoalesce},
    {"nullif", 2, 2, "nullif(a, b)", "NULL if a equals b, and else a", BindNullIf},
    {"assert_true", 1, 1, "assert_true(condition)", "NULL, or an error unless the condition holds",
     BindAssertion},
};

}  // namespace

std::span<const Function> ConditionFunctions() { return kConditionFunctions; }

}  // namespace colonnade
