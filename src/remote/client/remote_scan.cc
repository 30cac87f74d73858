#include "remote/client/remote_scan.h"

#include <optional>
#include <string>
#include <utility>

#include "filters/skipping.h"
#include "remote/wire/operations.h"

namespace colonnade::remote {
namespace {

// A scan that has read so much will probably go on, so the next is asked for ahead of need.
constexpr size_t kBytesBeforeReadingAhead = 256 << 10;

class RemoteScan final : public SkippingCursor {
 public:
  RemoteScan(Lease lease, CellPage page, std::shared_ptr<ScanLengths> lengths)
      : lengths_(std::move(lengths)), lease_(std::move(lease)) {
    Accept(std::move(page));
  }
  ~RemoteScan() override { lengths_->Note(bytes_received_ - cells_.rest().size()); }

  const Cell* Next() override {
    do {
      while (cells_.done()) {
        if (page_.sequel.failure) page_.sequel.failure->Throw();
        if (!page_.sequel.more) return nullptr;
        Fetch();
      }
      DecodeCell(cells_, cell_);
      if (cell_.starts_row) ++row_number_;
    } while (skip_ != Stretch::End::kCell && IsSkipped());
    skip_ = Stretch::End::kCell;
    return &cell_;
  }

 private:
  void Skip(const Stretch& stretch) override {
    skip_ = stretch.end;
    skipped_family_ = cell_.family_id;
    skip_qualifier_ = skip_ == Stretch::End::kColumn ? cell_.qualifier : stretch.qualifier;
  }

  bool IsSkipped() const {
    if (cell_.starts_row) return false;
    if (skip_ >= Stretch::End::kRow) return true;
    if (cell_.family_id != skipped_family_) return false;
    if (skip_ == Stretch::End::kColumn) return cell_.qualifier == skip_qualifier_;
    return skip_ == Stretch::End::kFamily || cell_.qualifier < skip_qualifier_;
  }

  void Fetch() try {
    lease_->Use("Scan again from the last row that was read", [&](Channel& channel) {
      const bool skips_row = skip_ >= Stretch::End::kRow;
      if (channel.settled()) channel.Send(kFetchCells, skips_row ? row_number_ : 0);
      CellPage page = channel.Await(kFetchCells);
      if (bytes_received_ >= kBytesBeforeReadingAhead && page.sequel.more) {
        channel.Send(kFetchCells, skips_row ? row_number_ : 0);
      }
      Accept(std::move(page));
    });
  } catch (const Error& error) {
    // Going on would leave out the cells that the failure lost.
    page_.sequel.failure = Failure::Of(error);
    lease_.reset();
  }

  void Accept(CellPage page) {
    page_ = std::move(page);
    cells_ = ByteReader(page_.cells.bytes);
    bytes_received_ += page_.cells.bytes.size();
    lease_->set_holds_state(page_.sequel.more);
    if (!page_.sequel.more) lease_.reset();
  }

  const std::shared_ptr<ScanLengths> lengths_;
  std::optional<Lease> lease_;
  CellPage page_;
  ByteReader cells_ = ByteReader("");
  size_t bytes_received_ = 0;
  Cell cell_;
  uint64_t row_number_ = 0;

  Stretch::End skip_ = Stretch::End::kCell;
  uint32_t skipped_family_ = 0;
  std::string skip_qualifier_;
};

}  // namespace

std::shared_ptr<CellCursor> OpenRemoteScan(Pool& pool, std::string_view table,
                                           const ScanOptions& options,
                                           std::shared_ptr<ScanLengths> lengths) {
  CellPage page;
  Lease lease = pool.Repeatably([&](Channel& channel) {
    page = channel.Call(kScan, table, options, lengths->first_page_bytes());
  });
  return std::make_shared<RemoteScan>(std::move(lease), std::move(page), std::move(lengths));
}

}  // namespace colonnade::remote
