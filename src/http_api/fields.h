#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/session.h"

namespace colonnade::http_api {

// A JSON object that a client sent. Its members are read by name, and one that is null is absent.
// Every function throws kInvalid, naming the member, for a value of the wrong kind.
class Fields {
 public:
  // The members that it may have. Any other is refused, since it is probably misspelt.
  using Names = std::initializer_list<std::string_view>;

  // An empty text stands for `{}`.
  Fields(std::string_view text, Names names);

  std::optional<std::string> Text(std::string_view name) const;
  std::string RequiredText(std::string_view name) const;
  // Text, or `{"base64": ...}`.
  std::optional<std::string> Bytes(std::string_view name) const;
  std::string RequiredBytes(std::string_view name) const;
  std::optional<bool> Flag(std::string_view name) const;
  std::optional<uint64_t> Count(std::string_view name, uint64_t least = 0,
                                uint64_t most = std::numeric_limits<int64_t>::max()) const;

  // These are empty if the member is absent.
  Fields Object(std::string_view name, Names names) const;
  std::vector<Fields> Objects(std::string_view name, Names names) const;
  std::vector<std::string> Texts(std::string_view name) const;
  std::vector<Parameter> Parameters(std::string_view name) const;

 private:
  using Node = nlohmann::json;

  Fields(const Fields& parent, const Node& object, std::string_view name, Names names);

  void CheckNames(std::string_view name, Names names) const;
  const Node* Find(std::string_view name) const;
  std::span<const Node> Items(std::string_view name) const;
  Parameter ParameterOf(const Node& node, std::string_view name) const;

  std::shared_ptr<const Node> object_;
};

// The place of `text` among `choices`. Throws kInvalid, listing them.
size_t Choose(std::string_view name, std::string_view text,
              std::span<const std::string_view> choices);

// One document with the members of all. Where they differ, the first wins.
std::string MergeDocuments(std::span<const std::string_view> documents);

}  // namespace colonnade::http_api
