#include "tables/managed/managed_changer.h"

#include "tables/managed/managed_draft.h"
#include "tables/managed/managed_writer.h"

namespace colonnade {
namespace {

class ManagedChanger final : public RowChanger {
 public:
  ManagedChanger(WarehouseState& state, const SqlTable& table, const CancelToken& cancel)
      : draft_(state.Managed(table), table, cancel),
        writer_(NewManagedWriter(table, {}, state.tables.folder(), state.resources, cancel,
                                 [this](const WrittenRows& written) {
                                   draft_.Remove(removed_);
                                   draft_.Add(written);
                                   draft_.Commit();
                                 })) {}

  void Delete(const Vector& places, uint64_t /*order*/) override {
    removed_.Add({places.values<int64_t>(), places.size()});
  }

  void Update(const Vector& places, const Batch& rows, std::span<const size_t> /*assigned*/,
              uint64_t order) override {
    Delete(places, order);
    Insert(rows, order);
  }

  void Insert(const Batch& rows, uint64_t order) override { writer_->Append(rows, order); }

  void Commit() override { writer_->Commit(); }

 private:
  ManagedDraft draft_;
  RowIdSet removed_;
  const std::unique_ptr<TableWriter> writer_;
};

}  // namespace

std::unique_ptr<RowChanger> NewManagedChanger(WarehouseState& state, const SqlTable& table,
                                              const CancelToken& cancel) {
  return std::make_unique<ManagedChanger>(state, table, cancel);
}

}  // namespace colonnade
