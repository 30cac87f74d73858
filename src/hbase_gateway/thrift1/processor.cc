#include "hbase_gateway/thrift1/processor.h"

#include <algorithm>
#include <utility>

#include "hbase_gateway/core/client.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_gateway/thrift1/packed_page.h"
#include "hbase_gateway/thrift1/translate.h"
#include "hbase_rules/families.h"
#include "hbase_rules/names.h"
#include "tables/wide/wide_name.h"
#include "thrift1_wire/Hbase.h"

namespace colonnade::hbase {
namespace {

using Bytes = const std::string&;
using Names = const std::vector<std::string>&;
using Cells = std::vector<thrift1::Cell>;
using Rows = std::vector<thrift1::RowResult>;
using Mutations = const std::vector<thrift1::Mutation>&;
using Batch = const std::vector<thrift1::RowMutations>&;

bool IsLogged(Mutations mutations) {
  return std::ranges::any_of(mutations, &thrift1::Mutation::logged);
}

// A name up to its first comma. Those of regions and the catalog's keys start with their table's.
TableName TableOfRegion(Bytes name) { return ParseWideName(name.substr(0, name.find(','))); }

// The shorter forms of a method call the longest, and are counted with it.
class Thrift1Handler final : public thrift1::HbaseIf {
 public:
  explicit Thrift1Handler(Client& client) : client_(client) {}

  void getTableNames(std::vector<std::string>& names) override {
    Run("getTableNames", [&] {
      for (const TableName& table : admin().Tables()) names.push_back(WideTableLabel(table));
    });
  }
  void getTableNamesWithIsTableEnabled(std::map<std::string, bool>& tables) override {
    Run("getTableNames", [&] {
      for (const TableName& table : admin().Tables()) {
        tables[WideTableLabel(table)] = admin().Find(table)->schema().enabled;
      }
    });
  }
  void createTable(Bytes table, const std::vector<thrift1::Family>& families) override {
    RunChecked("createTable", [&] {
      try {
        admin().Create(ParseWideName(table), [&](TableSchema& schema) {
          for (const thrift1::Family& family : families) AddFamily(family, schema);
        });
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kAlreadyExists) throw;
        Raise<thrift1::AlreadyExists>("table name already in use");
      }
    });
  }
  void deleteTable(Bytes table) override {
    Run("deleteTable", [&] { admin().Drop(ParseWideName(table)); });
  }
  void enableTable(Bytes table) override {
    Run("enableTable", [&] { admin().SetEnabled(ParseWideName(table), true); });
  }
  void disableTable(Bytes table) override {
    Run("disableTable", [&] { admin().SetEnabled(ParseWideName(table), false); });
  }
  bool isTableEnabled(Bytes table) override {
    bool enabled = false;
    Run("isTableEnabled", [&] { enabled = admin().Find(ParseWideName(table))->schema().enabled; });
    return enabled;
  }
  // The store does minor compactions as it needs them.
  void compact(Bytes name) override {
    Run("compact", [&] { admin().Find(TableOfRegion(name), Right::kAdmin); });
  }
  void majorCompact(Bytes name) override {
    Run("majorCompact", [&] { admin().Find(TableOfRegion(name), Right::kAdmin)->Compact(); });
  }
  void getColumnDescriptors(std::map<std::string, thrift1::Family>& families,
                            Bytes table) override {
    Run("getColumnDescriptors", [&] {
      for (const FamilySchema& family :
           LiveFamilies(admin().Find(ParseWideName(table))->schema())) {
        families[family.name + ':'] = DescriptorOf(family);
      }
    });
  }
  void getTableRegions(std::vector<thrift1::Region>& regions, Bytes table) override {
    Run("getTableRegions", [&] {
      const TableName name = ParseWideName(table);
      if (admin().Exists(name)) regions.push_back(RegionOf(name));
    });
  }
  void getRegionInfo(thrift1::Region& region, Bytes catalog_key) override {
    Run("getRegionInfo", [&] {
      admin().Find(TableOfRegion(catalog_key));
      region = RegionOf(TableOfRegion(catalog_key));
    });
  }
  int32_t getThriftServerType() override { return 1; }
  void getClusterId(std::string& id) override { id = kClusterId; }

  void get(Cells& cells, Bytes table, Bytes key, Bytes column, const Attributes& any) override {
    getVerTs(cells, table, key, column, kNow, 1, any);
  }
  void getVer(Cells& cells, Bytes table, Bytes key, Bytes column, int32_t versions,
              const Attributes& any) override {
    getVerTs(cells, table, key, column, kNow, versions, any);
  }
  void getVerTs(Cells& cells, Bytes label, Bytes key, Bytes column, int64_t before,
                int32_t versions, const Attributes& /*any*/) override {
    Run("get", [&] {
      const ClientTable table = client_.Open(label, Right::kRead);
      FilteredRead read = ReadOf(table, {&column, 1}, before);
      read.cells.versions = VersionCount(versions);
      Reply reply = client_.NewReply(IntoCells(cells));
      table.Get(key, read, reply);
    });
  }
  void getRowOrBefore(Cells& cells, Bytes label, Bytes key, Bytes family) override {
    Run("getRowOrBefore", [&] {
      CheckKey(key);
      const auto scan = client_.StartScan(label, [&](const ClientTable&) {
        return ScanRequest{.rows = {.end = KeyAfter(key)},
                           .direction = Direction::kReverse,
                           .read = {.cells = {.columns = {{ParseColumn(family).family}}}}};
      });
      client_.Read(*scan, {.results = 1}, IntoCells(cells));
    });
  }

  void getRow(Rows& rows, Bytes table, Bytes key, const Attributes& /*any*/) override {
    GetRows("getRow", rows, table, {&key, 1}, {}, kNow);
  }
  void getRowTs(Rows& rows, Bytes table, Bytes key, int64_t before,
                const Attributes& /*any*/) override {
    GetRows("getRow", rows, table, {&key, 1}, {}, before);
  }
  void getRowWithColumns(Rows& rows, Bytes table, Bytes key, Names columns,
                         const Attributes& /*any*/) override {
    GetRows("getRow", rows, table, {&key, 1}, columns, kNow);
  }
  void getRowWithColumnsTs(Rows& rows, Bytes table, Bytes key, Names columns, int64_t before,
                           const Attributes& /*any*/) override {
    GetRows("getRow", rows, table, {&key, 1}, columns, before);
  }
  void getRows(Rows& rows, Bytes table, Names keys, const Attributes& /*any*/) override {
    GetRows("getRows", rows, table, keys, {}, kNow);
  }
  void getRowsTs(Rows& rows, Bytes table, Names keys, int64_t before,
                 const Attributes& /*any*/) override {
    GetRows("getRows", rows, table, keys, {}, before);
  }
  void getRowsWithColumns(Rows& rows, Bytes table, Names keys, Names columns,
                          const Attributes& /*any*/) override {
    GetRows("getRows", rows, table, keys, columns, kNow);
  }
  void getRowsWithColumnsTs(Rows& rows, Bytes table, Names keys, Names columns, int64_t before,
                            const Attributes& /*any*/) override {
    GetRows("getRows", rows, table, keys, columns, before);
  }

  void mutateRow(Bytes table, Bytes key, Mutations mutations,
                 const Attributes& attributes) override {
    mutateRowTs(table, key, mutations, kNow, attributes);
  }
  void mutateRowTs(Bytes label, Bytes key, Mutations mutations, int64_t timestamp,
                   const Attributes& attributes) override {
    RunChecked("mutateRow", [&] {
      const ClientTable table = client_.Open(label, Right::kWrite);
      const RowMutation row = MutationOf(table, key, mutations, timestamp, attributes);
      table.wide().Apply({&row, 1}, DurabilityIf(IsLogged(mutations)));
    });
  }
  void mutateRows(Bytes table, Batch batch, const Attributes& attributes) override {
    mutateRowsTs(table, batch, kNow, attributes);
  }
  void mutateRowsTs(Bytes label, Batch batch, int64_t timestamp,
                    const Attributes& attributes) override {
    RunChecked("mutateRows", [&] {
      const ClientTable table = client_.Open(label, Right::kWrite);
      std::vector<RowMutation> rows;
      rows.reserve(batch.size());
      bool logged = false;
      for (const thrift1::RowMutations& row : batch) {
        rows.push_back(MutationOf(table, row.key, row.mutations, timestamp, attributes));
        logged = logged || IsLogged(row.mutations);
      }
      table.wide().Apply(rows, DurabilityIf(logged));
    });
  }
  void deleteAll(Bytes table, Bytes key, Bytes column, const Attributes& any) override {
    deleteAllTs(table, key, column, kNow, any);
  }
  void deleteAllTs(Bytes table, Bytes key, Bytes text, int64_t timestamp,
                   const Attributes& /*any*/) override {
    Delete("deleteAll", table, key, DeletionOf(text, timestamp));
  }
  void deleteAllRow(Bytes table, Bytes key, const Attributes& any) override {
    deleteAllRowTs(table, key, kNow, any);
  }
  void deleteAllRowTs(Bytes table, Bytes key, int64_t timestamp,
                      const Attributes& /*any*/) override {
    Delete("deleteAllRow", table, key, {.op = Op::kDeleteRow, .timestamp = timestamp});
  }

  int64_t atomicIncrement(Bytes table, Bytes key, Bytes text, int64_t amount) override {
    int64_t value = 0;
    RunChecked("atomicIncrement", [&] {
      const ColumnSelector column = ParseColumn(text);
      value = Increment(table, key, {column.family, column.qualifier.value_or("")}, amount,
                        client_.durability());
    });
    return value;
  }
  void increment(const thrift1::Increment& one) override { incrementRows({one}); }
  void incrementRows(const std::vector<thrift1::Increment>& all) override {
    Run("increment", [&] {
      for (const thrift1::Increment& one : all) {
        // The last sync covers every earlier write.
        Increment(one.table, one.key, RequireColumn(one.column), one.amount,
                  DurabilityIf(&one == &all.back()));
      }
    });
  }
  void append(Cells& cells, const thrift1::Append& append) override {
    Run("append", [&] {
      if (append.columns.size() != append.values.size()) {
        throw BadArgument("An append needs as many values as columns");
      }
      RowMutation row{append.key};
      for (size_t i = 0; i < append.columns.size(); ++i) {
        const ColumnName column = RequireColumn(append.columns[i]);
        row.cells.push_back({Op::kAppend, column.family, column.qualifier, append.values[i]});
      }
      Reply reply = client_.NewReply(IntoCells(cells));
      client_.Open(append.table, Right::kWrite).Change(row, client_.durability(), reply);
    });
  }
  bool checkAndPut(Bytes label, Bytes key, Bytes text, Bytes value, const thrift1::Mutation& given,
                   const Attributes& attributes) override {
    bool applied = false;
    RunChecked("checkAndPut", [&] {
      const ClientTable table = client_.Open(label, Right::kWrite);
      const ColumnName column = RequireColumn(text);
      thrift1::Mutation put = given;
      put.is_delete = false;
      applied = table.wide().CheckAndApply({column.family, column.qualifier, value},
                                           MutationOf(table, key, {&put, 1}, kNow, attributes),
                                           DurabilityIf(put.logged));
    });
    return applied;
  }

  int32_t scannerOpen(Bytes table, Bytes start, Names columns, const Attributes& any) override {
    return scannerOpenWithStopTs(table, start, "", columns, kNow, any);
  }
  int32_t scannerOpenTs(Bytes table, Bytes start, Names columns, int64_t before,
                        const Attributes& any) override {
    return scannerOpenWithStopTs(table, start, "", columns, before, any);
  }
  int32_t scannerOpenWithStop(Bytes table, Bytes start, Bytes stop, Names columns,
                              const Attributes& any) override {
    return scannerOpenWithStopTs(table, start, stop, columns, kNow, any);
  }
  int32_t scannerOpenWithPrefix(Bytes table, Bytes prefix, Names columns,
                                const Attributes& any) override {
    return scannerOpenWithStopTs(table, prefix, KeysWithPrefix(prefix).end, columns, kNow, any);
  }
  int32_t scannerOpenWithStopTs(Bytes table, Bytes start, Bytes stop, Names columns, int64_t before,
                                const Attributes& any) override {
    thrift1::Scan scan;
    scan.__set_start(start);
    scan.__set_stop(stop);
    scan.__set_columns(columns);
    scan.__set_before(before);
    return scannerOpenWithScan(table, scan, any);
  }
  int32_t scannerOpenWithScan(Bytes label, const thrift1::Scan& scan,
                              const Attributes& /*any*/) override {
    int32_t id = 0;
    Run("scannerOpen", [&] {
      id = client_.AddScanner(client_.StartScan(
          label, [&](const ClientTable& table) { return RequestOf(table, scan); }));
    });
    return id;
  }
  void scannerGet(Rows& rows, int32_t id) override { scannerGetList(rows, id, 1); }
  void scannerGetList(Rows& rows, int32_t id, int32_t results) override {
    ReadPage(id, results, [&](bool sorted) { return IntoRows(rows, sorted); });
  }
  void scannerClose(int32_t id) override {
    RunChecked("scannerClose", [&] { client_.CloseScanner(id); });
  }

  // `visit_for` is told whether the scanner gives sorted columns.
  void ReadPage(int32_t id, int32_t results, absl::FunctionRef<Reply::Visit(bool)> visit_for) {
    RunChecked("scannerGet", [&] {
      const std::shared_ptr<Scan> scan = client_.FindScanner(id);
      client_.Read(*scan, {.results = static_cast<uint64_t>(std::max(results, 0))},
                   visit_for(scan->request().sorted_columns));
    });
  }

 private:
  Admin admin() const { return client_.admin(); }

  Durability DurabilityIf(bool logged) const {
    return logged ? client_.durability() : Durability::kRelaxed;
  }

  // RunChecked is for the methods that declare IllegalArgument.
  void Run(const char* method, absl::FunctionRef<void()> call, bool checked = false) {
    client_.Answer<thrift1::IoError, thrift1::IllegalArgument>(method, call, checked);
  }
  void RunChecked(const char* method, absl::FunctionRef<void()> call) { Run(method, call, true); }

  void GetRows(const char* method, Rows& rows, Bytes label, std::span<const std::string> keys,
               std::span<const std::string> columns, int64_t before) {
    Run(method, [&] {
      const ClientTable table = client_.Open(label, Right::kRead);
      const FilteredRead read = ReadOf(table, columns, before);
      Reply reply = client_.NewReply(IntoRows(rows));
      for (const std::string& key : keys) table.Get(key, read, reply);
    });
  }

  void Delete(const char* method, Bytes label, Bytes key, const CellMutation& cell) {
    Run(method, [&] {
      const ClientTable table = client_.Open(label, Right::kWrite);
      RowMutation row{key};
      table.Add(cell, row);
      table.wide().Apply({&row, 1}, client_.durability());
    });
  }

  int64_t Increment(Bytes label, Bytes key, ColumnName column, int64_t amount,
                    Durability durability) {
    CheckKey(key);
    return client_.Open(label, Right::kWrite)
        .wide()
        .Increment(key, std::move(column), amount, durability);
  }

  Client& client_;
};

// Takes the call that carries most cells out of the generated code's hands.
class Thrift1Processor final : public thrift1::HbaseProcessor {
 public:
  explicit Thrift1Processor(const std::shared_ptr<Thrift1Handler>& handler)
      : HbaseProcessor(handler), handler_(*handler) {}

 private:
  using Protocol = apache::thrift::protocol::TProtocol;

  bool dispatchCall(Protocol* in, Protocol* out, const std::string& method, int32_t sequence,
                    void* context) override {
    if (method != "scannerGetList") {
      return HbaseProcessor::dispatchCall(in, out, method, sequence, context);
    }
    thrift1::Hbase_scannerGetList_args arguments;
    arguments.read(in);
    in->readMessageEnd();
    in->getTransport()->readEnd();

    PackedPage page;
    bool sorted = false;
    thrift1::Hbase_scannerGetList_result failure;
    try {
      handler_.ReadPage(arguments.id, arguments.results, [&](bool is_sorted) {
        sorted = is_sorted;
        return [&page](const Cell& cell) { page.Add(cell); };
      });
    } catch (const thrift1::IoError& error) {
      failure.io = error;
      failure.__isset.io = true;
    } catch (const thrift1::IllegalArgument& error) {
      failure.illegal = error;
      failure.__isset.illegal = true;
    }

    out->writeMessageBegin(method, apache::thrift::protocol::T_REPLY, sequence);
    if (failure.__isset.io || failure.__isset.illegal) {
      failure.write(out);
    } else {
      page.Write(*out, sorted);
    }
    out->writeMessageEnd();
    out->getTransport()->flush();
    return true;
  }

  Thrift1Handler& handler_;
};

}  // namespace

std::shared_ptr<apache::thrift::TProcessor> MakeThrift1Processor(Client& client) {
  return std::make_shared<Thrift1Processor>(std::make_shared<Thrift1Handler>(client));
}

}  // namespace colonnade::hbase
