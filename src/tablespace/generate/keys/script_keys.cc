#include <absl/strings/str_replace.h>
#include <quickjs/quickjs.h>

#include <chrono>
#include <new>
#include <optional>

#include "base/error.h"
#include "tablespace/generate/descriptor/column_lists.h"
#include "tablespace/generate/keys/key_maker.h"
#include "types/mend_utf8.h"

namespace colonnade::tablespace::generate {
namespace {

// For each thread, and for each call.
constexpr size_t kScriptBytes = size_t{16} << 20;
constexpr std::chrono::seconds kScriptTime{2};
// The integers that a JavaScript number holds exactly.
constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;

// Owns one reference.
class ScriptValue {
 public:
  ScriptValue(JSContext* context, JSValue value) : context_(context), value_(value) {}
  ~ScriptValue() { JS_FreeValue(context_, value_); }
  ScriptValue(const ScriptValue&) = delete;
  ScriptValue& operator=(const ScriptValue&) = delete;

  JSValue get() const { return value_; }

 private:
  JSContext* context_;
  JSValue value_;
};

// Returns nothing if the conversion throws, as a script's own toString may.
std::optional<std::string> ScriptText(JSContext* context, JSValue value) {
  size_t size = 0;
  const char* bytes = JS_ToCStringLen(context, &size, value);
  if (bytes == nullptr) return std::nullopt;
  std::string text(bytes, size);
  JS_FreeCString(context, bytes);
  return text;
}

// The bare engine has no files, network or timers. Those are in a library that is never loaded.
class Script final : public KeyMaker {
 public:
  Script(const std::string& script, std::span<const Field> columns, const CancelToken& cancel)
      : columns_(columns.begin(), columns.end()), cancel_(cancel) {
    if (!runtime_) throw std::bad_alloc();
    context_.reset(JS_NewContext(runtime_.get()));
    JSContext* context = context_.get();
    if (context == nullptr) throw std::bad_alloc();
    JS_SetContextOpaque(context, this);
    record_.emplace(context, JS_NewObject(context));
    JS_SetPropertyStr(context, record_->get(), "get", JS_NewCFunction(context, Get, "get", 1));
    JS_SetMemoryLimit(runtime_.get(), kScriptBytes);
    JS_SetInterruptHandler(runtime_.get(), ShouldStop, this);

    // Splout gives its scripts Java's strings, whose length is a method.
    const std::string source = absl::StrReplaceAll(script, {{".length()", ".length"}}) +
                               "\n;typeof partition === 'function' ? partition : null";
    function_.emplace(
        context, JS_Eval(context, source.c_str(), source.size(), "script", JS_EVAL_TYPE_GLOBAL));
    if (JS_IsException(function_->get()) != 0) Fail(ErrorCode::kInvalid, "{}", Failure());
    if (JS_IsFunction(context, function_->get()) == 0) {
      Fail(ErrorCode::kInvalid, "The script must define function partition(record)");
    }
  }

  Vector KeysOf(const Records& rows) override {
    JS_UpdateStackTop(runtime_.get());
    rows_ = &rows.fields;
    VectorBuilder keys(TypeId::kString);
    for (row_ = 0; row_ < rows_->rows; ++row_) {
      const std::optional<std::string> key = Call();
      if (!key) rows.PlaceOf(row_).Reject("partition(record) failed: " + Failure());
      // A script can cut a character in half.
      keys.Append<std::string_view>(MendUtf8(*key));
    }
    return keys.Finish();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<std::string> Call() {
    deadline_.reset();
    JSContext* context = context_.get();
    JSValue record = record_->get();
    const ScriptValue key(context, JS_Call(context, function_->get(), JS_UNDEFINED, 1, &record));
    if (JS_IsException(key.get()) != 0) return std::nullopt;
    if (JS_IsNull(key.get()) != 0 || JS_IsUndefined(key.get()) != 0) return "";
    return ScriptText(context, key.get());
  }

  std::string Failure() {
    cancel_.ThrowIfCancelled();
    if (timed_out_) return fmt::format("it ran for more than {} s", kScriptTime.count());
    const ScriptValue thrown(context_.get(), JS_GetException(context_.get()));
    // With no memory left for an error, the engine throws null.
    const std::optional<std::string> text = ScriptText(context_.get(), thrown.get());
    if (text && JS_IsNull(thrown.get()) == 0 && !text->ends_with("out of memory")) return *text;
    return fmt::format("it needs more than {} MiB of memory", kScriptBytes >> 20);
  }

  JSValue ValueOf(const Vector& values) const {
    JSContext* context = context_.get();
    if (values.IsNull(row_)) return JS_NULL;
    if (values.type().is_text()) {
      const std::string_view text = values.values<std::string_view>()[row_];
      return JS_NewStringLen(context, text.data(), text.size());
    }
    if (values.type().physical() == Physical::kDouble) {
      return JS_NewFloat64(context, values.values<double>()[row_]);
    }
    const int64_t value = values.values<int64_t>()[row_];
    if (values.type().id == TypeId::kBoolean) return JS_NewBool(context, static_cast<int>(value));
    const bool is_safe = value >= -kMaxSafeInteger && value <= kMaxSafeInteger;
    return is_safe ? JS_NewInt64(context, value) : JS_NewBigInt64(context, value);
  }

  // `record.get(name)`. The engine pads the arguments, and no exception may pass through it.
  static JSValue Get(JSContext* context, JSValue /*record*/, int /*count*/, JSValue* arguments) {
    const auto& self = *static_cast<const Script*>(JS_GetContextOpaque(context));
    try {
      const std::optional<std::string> name = ScriptText(context, arguments[0]);
      if (!name) return JS_EXCEPTION;
      return self.ValueOf(self.rows_->columns[PlaceOfColumn(*name, self.columns_)]);
    } catch (const std::exception& error) {
      return JS_ThrowReferenceError(context, "%s", error.what());
    }
  }

  // Called every few thousand steps, so a quick call never reads the clock.
  static int ShouldStop(JSRuntime* /*runtime*/, void* script) {
    auto& self = *static_cast<Script*>(script);
    const Clock::time_point now = Clock::now();
    if (!self.deadline_) self.deadline_ = now + kScriptTime;
    self.timed_out_ = now > *self.deadline_;
    return self.timed_out_ || self.cancel_.cancelled() ? 1 : 0;
  }

  const std::vector<Field> columns_;
  const CancelToken& cancel_;
  std::unique_ptr<JSRuntime, void (*)(JSRuntime*)> runtime_{JS_NewRuntime(), JS_FreeRuntime};
  std::unique_ptr<JSContext, void (*)(JSContext*)> context_{nullptr, JS_FreeContext};
  std::optional<ScriptValue> record_;
  std::optional<ScriptValue> function_;
  const Batch* rows_ = nullptr;
  size_t row_ = 0;
  std::optional<Clock::time_point> deadline_;
  bool timed_out_ = false;
};

}  // namespace

std::unique_ptr<KeyMaker> ScriptKeys(const std::string& script, std::span<const Field> columns,
                                     const CancelToken& cancel) {
  return std::make_unique<Script>(script, columns, cancel);
}

}  // namespace colonnade::tablespace::generate
