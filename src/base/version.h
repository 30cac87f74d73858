#pragma once

namespace colonnade {

// As `1.2.3`.
const char* Version();

}  // namespace colonnade
