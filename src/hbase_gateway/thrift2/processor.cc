#include "hbase_gateway/thrift2/processor.h"

#include <algorithm>
#include <utility>

#include "hbase_gateway/core/client.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_gateway/thrift2/families.h"
#include "hbase_gateway/thrift2/translate.h"
#include "hbase_rules/families.h"
#include "hbase_rules/names.h"
#include "tables/wide/wide_name.h"
#include "thrift2_wire/Hbase.h"

namespace colonnade::hbase {
namespace {

using Bytes = const std::string&;
using Name = const thrift2::TableName&;
using Results = std::vector<thrift2::Result>;

thrift2::Namespace NamespaceCalled(Bytes name) {
  thrift2::Namespace space;
  space.name = name;
  return space;
}

class Thrift2Handler final : public thrift2::HbaseIf {
 public:
  explicit Thrift2Handler(Client& client) : client_(client) {}

  bool exists(Bytes table, const thrift2::Get& get) override {
    std::vector<bool> found;
    existsAll(found, table, {get});
    return found.front();
  }
  void existsAll(std::vector<bool>& found, Bytes label,
                 const std::vector<thrift2::Get>& gets) override {
    Run("exists", [&] {
      const ClientTable table = client_.Open(label, Right::kRead);
      for (const thrift2::Get& get : gets) {
        CheckKey(get.key);
        found.push_back(GetFiltered(table.wide(), get.key, ReadOf(table, get))->Next() != nullptr);
      }
    });
  }
  void get(thrift2::Result& result, Bytes table, const thrift2::Get& get) override {
    Run("get", [&] { Get({&result, 1}, table, {&get, 1}); });
  }
  void getMultiple(Results& results, Bytes table, const std::vector<thrift2::Get>& gets) override {
    results.resize(gets.size());
    Run("getMultiple", [&] { Get(results, table, gets); });
  }
  int32_t openScanner(Bytes table, const thrift2::Scan& scan) override {
    int32_t id = 0;
    Run("openScanner", [&] { id = client_.AddScanner(StartScan(table, scan)); });
    return id;
  }
  void getScannerRows(Results& results, int32_t id, int32_t count) override {
    RunChecked("getScannerRows", [&] {
      client_.Read(*client_.FindScanner(id), {.results = static_cast<uint64_t>(std::max(count, 0))},
                   IntoResults(results));
    });
  }
  void closeScanner(int32_t id) override {
    RunChecked("closeScanner", [&] { client_.CloseScanner(id); });
  }
  void getScannerResults(Results& results, Bytes table, const thrift2::Scan& scan,
                         int32_t count) override {
    Run("getScannerResults", [&] {
      const Page page{.results = static_cast<uint64_t>(std::max(count, 0)), .resumable = false};
      client_.Read(*StartScan(table, scan), page, IntoResults(results));
    });
  }

  void put(Bytes table, const thrift2::Put& put) override {
    Write("put", table, std::span(&put, 1));
  }
  void putMultiple(Bytes table, const std::vector<thrift2::Put>& puts) override {
    Write("putMultiple", table, std::span(puts));
  }
  void deleteSingle(Bytes table, const thrift2::Delete& deletion) override {
    Write("deleteSingle", table, std::span(&deletion, 1));
  }
  void deleteMultiple(std::vector<thrift2::Delete>& /*failed*/, Bytes table,
                      const std::vector<thrift2::Delete>& deletions) override {
    Write("deleteMultiple", table, std::span(deletions));
  }
  void mutateRow(Bytes table, const thrift2::RowMutations& row) override {
    Write("mutateRow", table, std::span(&row, 1));
  }
  void increment(thrift2::Result& result, Bytes table, const thrift2::Increment& change) override {
    Change("increment", result, table, change);
  }
  void append(thrift2::Result& result, Bytes table, const thrift2::Append& change) override {
    Change("append", result, table, change);
  }
  bool checkAndPut(Bytes table, Bytes key, Bytes family, Bytes qualifier, Bytes value,
                   const thrift2::Put& put) override {
    return WriteIf(table, key, {family, qualifier, value}, kEqual, put);
  }
  bool checkAndDelete(Bytes table, Bytes key, Bytes family, Bytes qualifier, Bytes value,
                      const thrift2::Delete& deletion) override {
    return WriteIf(table, key, {family, qualifier, value}, kEqual, deletion);
  }
  bool checkAndMutate(Bytes table, Bytes key, Bytes family, Bytes qualifier, int32_t comparison,
                      Bytes value, const thrift2::RowMutations& row) override {
    return WriteIf(table, key, {family, qualifier, value}, comparison, row);
  }

  bool tableExists(Name name) override {
    bool exists = false;
    Run("tableExists", [&] { exists = admin().Exists(NameOf(name)); });
    return exists;
  }
  void getTableDescriptor(thrift2::Table& table, Name name) override {
    Run("getTableDescriptors", [&] { table = Describe(name); });
  }
  void getTableDescriptors(std::vector<thrift2::Table>& tables,
                           const std::vector<thrift2::TableName>& names) override {
    Run("getTableDescriptors", [&] {
      for (Name name : names) {
        if (admin().Exists(NameOf(name))) tables.push_back(Describe(name));
      }
    });
  }
  void getTableDescriptorsByPattern(std::vector<thrift2::Table>& tables, Bytes pattern) override {
    std::vector<thrift2::TableName> names;
    getTableNamesByPattern(names, pattern);
    getTableDescriptors(tables, names);
  }
  void getTableDescriptorsByNamespace(std::vector<thrift2::Table>& tables, Bytes space) override {
    std::vector<thrift2::TableName> names;
    getTableNamesByNamespace(names, space);
    getTableDescriptors(tables, names);
  }
  void getTableNamesByPattern(std::vector<thrift2::TableName>& names, Bytes pattern) override {
    Run("getTableNames", [&] {
      const ByteTest wanted =
          pattern.empty() ? ByteTest() : ByteTest::Regex(fmt::format("^(?:{})$", pattern));
      for (const TableName& name : admin().Tables()) {
        if (wanted.Matches(WideTableLabel(name)) ||
            wanted.Matches(name.database + ':' + name.name)) {
          names.push_back(WireNameOf(name));
        }
      }
    });
  }
  void getTableNamesByNamespace(std::vector<thrift2::TableName>& names, Bytes space) override {
    Run("getTableNames", [&] {
      for (const TableName& name : admin().Tables(space)) names.push_back(WireNameOf(name));
    });
  }
  void createTable(const thrift2::Table& table) override {
    Run("createTable", [&] {
      admin().Create(NameOf(table.name), [&](TableSchema& schema) { SetFamilies(table, schema); });
    });
  }
  void modifyTable(const thrift2::Table& table) override {
    Alter(table.name, [&](TableSchema& schema) { SetFamilies(table, schema); });
  }
  void deleteTable(Name name) override {
    Run("deleteTable", [&] { admin().Drop(NameOf(name)); });
  }
  void truncateTable(Name name) override {
    Run("truncateTable", [&] { admin().Truncate(NameOf(name)); });
  }
  void enableTable(Name name) override {
    Run("enableTable", [&] { admin().SetEnabled(NameOf(name), true); });
  }
  void disableTable(Name name) override {
    Run("disableTable", [&] { admin().SetEnabled(NameOf(name), false); });
  }
  bool isTableEnabled(Name name) override {
    bool enabled = false;
    Run("isTableEnabled", [&] { enabled = admin().Find(NameOf(name))->schema().enabled; });
    return enabled;
  }
  bool isTableDisabled(Name name) override { return !isTableEnabled(name); }
  bool isTableAvailable(Name name) override { return tableExists(name) && isTableEnabled(name); }
  bool isTableAvailableWithSplit(Name name) override { return isTableAvailable(name); }
  void addColumnFamily(Name name, const thrift2::Family& family) override {
    Alter(name, [&](TableSchema& schema) {
      RequireFamilyIf(false, family.name, schema);
      SetFamily(family, schema);
    });
  }
  void modifyColumnFamily(Name name, const thrift2::Family& family) override {
    Alter(name, [&](TableSchema& schema) {
      RequireFamilyIf(true, family.name, schema);
      SetFamily(family, schema);
    });
  }
  void deleteColumnFamily(Name name, Bytes family) override {
    Alter(name, [&](TableSchema& schema) {
      RequireFamilyIf(true, family, schema);
      FindOrAddFamily(family, schema).dropped = true;
    });
  }
  void getRegionLocation(thrift2::Location& location, Bytes label) override {
    Run("getRegionLocation", [&] {
      admin().Find(ParseWideName(label));
      location.server.host = kRegionHost;
      location.region.id = kRegionId;
      location.region.table = WideTableLabel(ParseWideName(label));
    });
  }
  void getAllRegionLocations(std::vector<thrift2::Location>& locations, Bytes table) override {
    getRegionLocation(locations.emplace_back(), table);
  }

  void createNamespace(const thrift2::Namespace& space) override {
    Run("createNamespace", [&] { admin().CreateNamespace(space.name); });
  }
  void modifyNamespace(const thrift2::Namespace& space) override {
    Run("modifyNamespace", [&] {
      admin().RequireNamespace(space.name);
      if (!space.properties.empty()) {
        Fail(ErrorCode::kUnsupported, "HBase's properties of a namespace are not supported");
      }
    });
  }
  void deleteNamespace(Bytes name) override {
    Run("deleteNamespace", [&] { admin().DropNamespace(name); });
  }
  void getNamespaceDescriptor(thrift2::Namespace& space, Bytes name) override {
    Run("listNamespaces", [&] { admin().RequireNamespace(name); });
    space = NamespaceCalled(name);
  }
  void listNamespaceDescriptors(std::vector<thrift2::Namespace>& spaces) override {
    std::vector<std::string> names;
    listNamespaces(names);
    for (Bytes name : names) spaces.push_back(NamespaceCalled(name));
  }
  void listNamespaces(std::vector<std::string>& names) override {
    Run("listNamespaces", [&] { names = admin().Namespaces(); });
  }
  int32_t getThriftServerType() override { return 2; }
  void getClusterId(std::string& id) override { id = kClusterId; }

 private:
  // HBase numbers its comparisons as Compare does.
  static constexpr auto kEqual = static_cast<int32_t>(Compare::kEqual);

  static void RequireFamilyIf(bool wanted, Bytes family, const TableSchema& schema) {
    if ((FindFamily(schema, family) != 0) == wanted) return;
    throw NamedFault(ErrorCode::kInvalid, "InvalidFamilyOperationException",
                     fmt::format("Column family '{}' {}", Printable(family),
                                 wanted ? "does not exist" : "already exists"));
  }

  Admin admin() const { return client_.admin(); }

  // RunChecked is for the methods that declare IllegalArgument.
  void Run(const char* method, absl::FunctionRef<void()> call, bool checked = false) {
    client_.Answer<thrift2::IoError, thrift2::IllegalArgument>(method, call, checked);
  }
  void RunChecked(const char* method, absl::FunctionRef<void()> call) { Run(method, call, true); }

  void Get(std::span<thrift2::Result> results, Bytes label, std::span<const thrift2::Get> gets) {
    const ClientTable table = client_.Open(label, Right::kRead);
    Reply::Visit visit;
    Reply reply = client_.NewReply([&](const Cell& cell) { visit(cell); });
    for (size_t i = 0; i < gets.size(); ++i) {
      if (gets[i].existence_only) continue;  // A result has no field for that answer.
      visit = IntoResult(results[i], gets[i]);
      table.Get(gets[i].key, ReadOf(table, gets[i]), reply);
    }
  }

  std::shared_ptr<Scan> StartScan(Bytes label, const thrift2::Scan& scan) {
    return client_.StartScan(label,
                             [&](const ClientTable& table) { return RequestOf(table, scan); });
  }

  template <typename Mutation>
  void Write(const char* method, Bytes label, std::span<const Mutation> mutations) {
    Run(method, [&] {
      const ClientTable table = client_.Open(label, Right::kWrite);
      std::vector<RowMutation> rows;
      rows.reserve(mutations.size());
      Durability durability = Durability::kRelaxed;
      for (const Mutation& mutation : mutations) {
        RowWrite write = WriteOf(table, mutation, client_.durability());
        rows.push_back(std::move(write.row));
        if (write.durability == Durability::kSynced) durability = Durability::kSynced;
      }
      table.wide().Apply(rows, durability);
    });
  }

  template <typename Mutation>
  bool WriteIf(Bytes label, Bytes key, const CellCheck& check, int32_t comparison,
               const Mutation& mutation) {
    bool applied = false;
    Run("checkAndMutate", [&] {
      const ClientTable table = client_.Open(label, Right::kWrite);
      const RowWrite write = WriteOf(table, mutation, client_.durability());
      if (write.row.key != key) throw BadArgument("The row to check must be the row to change");
      if (comparison < 0 || comparison > static_cast<int32_t>(Compare::kGreater)) {
        throw BadArgument("The comparison must be one from LESS to GREATER");
      }
      applied = table.ApplyIf(check, static_cast<Compare>(comparison), write.row, write.durability);
    });
    return applied;
  }

  template <typename Mutation>
  void Change(const char* method, thrift2::Result& result, Bytes label, const Mutation& change) {
    Run(method, [&] {
      const RowWrite write = WriteOf(change, client_.durability());
      Reply reply = client_.NewReply(IntoResult(result));
      client_.Open(label, Right::kWrite).Change(write.row, write.durability, reply);
      if (!change.wants_result) result = thrift2::Result();
    });
  }

  void Alter(Name name, const Admin::Edit& edit) {
    Run("modifyTable", [&] { admin().Alter(NameOf(name), edit); });
  }

  thrift2::Table Describe(Name name) const {
    return DescriptorOf(NameOf(name), admin().Find(NameOf(name))->schema());
  }

  Client& client_;
};

}  // namespace

std::shared_ptr<apache::thrift::TProcessor> MakeThrift2Processor(Client& client) {
  return std::make_shared<thrift2::HbaseProcessor>(std::make_shared<Thrift2Handler>(client));
}

}  // namespace colonnade::hbase
