#pragma once

// A plain URL is `s3://BUCKET` and then any number of `/NAME`, none of them empty, `.` or `..`. So
// its text tells what it lies within, whatever a server or a proxy would make of such names.

#include <string>
#include <string_view>

#include "base/access.h"
#include "s3/objects.h"

namespace colonnade::s3 {

// Whether it starts with `s3://`, or with Hadoop's `s3a://` or `s3n://`.
bool NamesS3(std::string_view written);

// Requires NamesS3. Drops any `/` at the end. Throws kInvalid if there is no plain form.
std::string PlainUrl(std::string_view written);
// Whether it is names with a `/` between them, as in a plain URL.
bool IsPlainKey(std::string_view key);

// Whether one plain URL is the other, or lies below it. Nothing lies within an empty text.
bool LiesWithin(std::string_view url, std::string_view prefix);

// The part of a cluster's storage that is for its users' files.
std::string WarehouseUrl(const std::string& storage);

// What Access::ResolveFile is to files: returns the plain URL, or throws kDenied. `storage` is the
// cluster's, or empty. Of that a client may name only the warehouse, whatever else it is allowed.
std::string ResolveUrl(std::string_view written, const Access& access, const std::string& storage);

}  // namespace colonnade::s3
