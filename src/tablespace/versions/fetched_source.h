#pragma once

#include <filesystem>
#include <string>

#include "base/cancel.h"

namespace colonnade::tablespace {

// Copies the generated tablespace under a plain S3 URL into `folder`, which must be empty. Throws
// kNotFound, kLimit if the disk has no room for it twice, or kConflict if it changes meanwhile.
void FetchSource(const std::string& url, const std::filesystem::path& folder,
                 const CancelToken& cancel);

}  // namespace colonnade::tablespace
