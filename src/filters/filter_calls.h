#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells/schema.h"
#include "filters/filter.h"

namespace colonnade {

// A token of the filter language.
struct FilterToken {
  // Throws kInvalid, giving the token's place.
  [[noreturn]] void Fail(std::string_view cause) const;

  std::string text;
  bool quoted = false;
  size_t offset = 0;  // In bytes.
};

// The filter that `name(arguments)` stands for.
Filter FilterOfCall(const FilterToken& name, std::span<const FilterToken> arguments, TimeUnit unit);

// How to call each filter, such as `PageFilter(rows)`, by name.
std::vector<std::string> FilterUsages();

}  // namespace colonnade
