#pragma once

#include <span>
#include <vector>

#include "cells/read.h"

namespace colonnade {

// Sets of keys, as ranges that ascend and lie apart.

// `ranges` may overlap, in any order.
std::vector<KeyRange> Unite(std::vector<KeyRange> ranges);
std::vector<KeyRange> Intersect(std::span<const KeyRange> a, std::span<const KeyRange> b);

}  // namespace colonnade
