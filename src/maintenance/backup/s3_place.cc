// The writer has a lease. Readers take nothing, so that they need no right to write.

#include "maintenance/backup/backup_place.h"
#include "s3/lease.h"
#include "s3/objects.h"

namespace colonnade::maintenance {
namespace {

class S3Place final : public BackupPlace {
 public:
  explicit S3Place(std::string url) : url_(std::move(url)) {}

  std::string NameOf(const std::string& file) const override { return url_ + '/' + file; }

  void RequireExisting() const override {}

  void BeginIfEmpty(std::string_view marker) override {
    if (!Read(kMarker) && objects_.List(url_).empty()) objects_.Put(NameOf(kMarker), marker);
  }

  void BeginReading() override {}
  void BeginWriting() override { lease_.emplace(NameOf("leases"), "A backup"); }
  void BeginRemoving() override {}

  std::optional<std::string> Read(const std::string& file) const override {
    std::string bytes;
    const bool exists = objects_.Read(NameOf(file), [&](std::string_view more) { bytes += more; });
    return exists ? std::optional(std::move(bytes)) : std::nullopt;
  }

  void List(const std::string& folder, const Visit& visit) const override {
    for (const s3::Object& object : objects_.List(NameOf(folder))) {
      visit(object.url.substr(url_.size() + 1), object.bytes);
    }
  }

  void Write(const std::string& file, std::string_view bytes) override {
    lease_.value().Confirm();
    objects_.Put(NameOf(file), bytes);
  }

  void Reuse(const std::string& /*file*/) override {}

  void Remove(const std::string& file) override {
    lease_.value().Confirm();
    objects_.Remove(NameOf(file));
  }

  void Sync() override { lease_.value().Confirm(); }

 private:
  const std::string url_;
  s3::Objects& objects_ = s3::Connection();
  std::optional<s3::Lease> lease_;
};

}  // namespace

std::unique_ptr<BackupPlace> PlaceInS3(const std::string& url) {
  return std::make_unique<S3Place>(url);
}

}  // namespace colonnade::maintenance
