// The wire format of HBase's first Thrift gateway. Only method names, field ids and types travel.

namespace cpp colonnade.thrift1

typedef map<binary, binary> Attributes

struct Cell {
  1: binary value
  2: i64 timestamp
}

struct NamedCell {
  1: binary column
  2: Cell cell
}

// It has one of the two forms.
struct RowResult {
  1: binary key
  2: optional map<binary, Cell> cells
  3: optional list<NamedCell> sorted_cells
}

struct Family {
  1: binary name
  2: i32 versions = 3
  3: string compression = "NONE"
  4: bool in_memory = false
  5: string bloom_filter = "NONE"
  6: i32 bloom_bits = 0
  7: i32 bloom_hashes = 0
  8: bool block_cache = false
  9: i32 ttl_seconds = -1
}

struct Region {
  1: binary start_key
  2: binary end_key
  3: i64 id
  4: binary name
  5: i8 version
  6: binary host
  7: i32 port
}

struct Mutation {
  1: bool is_delete = false
  2: binary column
  3: binary value
  4: bool logged = true
}

struct RowMutations {
  1: binary key
  2: list<Mutation> mutations
}

struct Increment {
  1: binary table
  2: binary key
  3: binary column
  4: i64 amount
}

struct Append {
  1: binary table
  2: binary key
  3: list<binary> columns
  4: list<binary> values
}

struct Scan {
  1: optional binary start
  2: optional binary stop
  3: optional i64 before
  4: optional list<binary> columns
  5: optional i32 caching
  6: optional binary filter
  7: optional i32 cells_per_result
  8: optional bool sorted
  9: optional bool reversed
}

exception IoError {
  1: string message
  2: bool can_retry
}

exception IllegalArgument {
  1: string message
}

exception AlreadyExists {
  1: string message
}

service Hbase {
  list<binary> getTableNames() throws (1: IoError io)
  map<binary, bool> getTableNamesWithIsTableEnabled() throws (1: IoError io)
  void createTable(1: binary table, 2: list<Family> families)
      throws (1: IoError io, 2: IllegalArgument illegal, 3: AlreadyExists exists)
  void deleteTable(1: binary table) throws (1: IoError io)
  void enableTable(1: binary table) throws (1: IoError io)
  void disableTable(1: binary table) throws (1: IoError io)
  bool isTableEnabled(1: binary table) throws (1: IoError io)
  void compact(1: binary table_or_region) throws (1: IoError io)
  void majorCompact(1: binary table_or_region) throws (1: IoError io)
  map<binary, Family> getColumnDescriptors(1: binary table) throws (1: IoError io)
  list<Region> getTableRegions(1: binary table) throws (1: IoError io)
  Region getRegionInfo(1: binary catalog_key) throws (1: IoError io)
  i32 getThriftServerType()
  string getClusterId()

  list<Cell> get(1: binary table, 2: binary key, 3: binary column, 4: Attributes attributes)
      throws (1: IoError io)
  list<Cell> getVer(1: binary table, 2: binary key, 3: binary column, 4: i32 versions,
      5: Attributes attributes) throws (1: IoError io)
  list<Cell> getVerTs(1: binary table, 2: binary key, 3: binary column, 4: i64 before,
      5: i32 versions, 6: Attributes attributes) throws (1: IoError io)
  list<Cell> getRowOrBefore(1: binary table, 2: binary key, 3: binary family) throws (1: IoError io)
  list<RowResult> getRow(1: binary table, 2: binary key, 3: Attributes attributes)
      throws (1: IoError io)
  list<RowResult> getRowTs(1: binary table, 2: binary key, 3: i64 before, 4: Attributes attributes)
      throws (1: IoError io)
  list<RowResult> getRowWithColumns(1: binary table, 2: binary key, 3: list<binary> columns,
      4: Attributes attributes) throws (1: IoError io)
  list<RowResult> getRowWithColumnsTs(1: binary table, 2: binary key, 3: list<binary> columns,
      4: i64 before, 5: Attributes attributes) throws (1: IoError io)
  list<RowResult> getRows(1: binary table, 2: list<binary> keys, 3: Attributes attributes)
      throws (1: IoError io)
  list<RowResult> getRowsTs(1: binary table, 2: list<binary> keys, 3: i64 before,
      4: Attributes attributes) throws (1: IoError io)
  list<RowResult> getRowsWithColumns(1: binary table, 2: list<binary> keys, 3: list<binary> columns,
      4: Attributes attributes) throws (1: IoError io)
  list<RowResult> getRowsWithColumnsTs(1: binary table, 2: list<binary> keys,
      3: list<binary> columns, 4: i64 before, 5: Attributes attributes) throws (1: IoError io)

  void mutateRow(1: binary table, 2: binary key, 3: list<Mutation> mutations,
      4: Attributes attributes) throws (1: IoError io, 2: IllegalArgument illegal)
  void mutateRowTs(1: binary table, 2: binary key, 3: list<Mutation> mutations, 4: i64 timestamp,
      5: Attributes attributes) throws (1: IoError io, 2: IllegalArgument illegal)
  void mutateRows(1: binary table, 2: list<RowMutations> rows, 3: Attributes attributes)
      throws (1: IoError io, 2: IllegalArgument illegal)
  void mutateRowsTs(1: binary table, 2: list<RowMutations> rows, 3: i64 timestamp,
      4: Attributes attributes) throws (1: IoError io, 2: IllegalArgument illegal)
  void deleteAll(1: binary table, 2: binary key, 3: binary column, 4: Attributes attributes)
      throws (1: IoError io)
  void deleteAllTs(1: binary table, 2: binary key, 3: binary column, 4: i64 timestamp,
      5: Attributes attributes) throws (1: IoError io)
  void deleteAllRow(1: binary table, 2: binary key, 3: Attributes attributes) throws (1: IoError io)
  void deleteAllRowTs(1: binary table, 2: binary key, 3: i64 timestamp, 4: Attributes attributes)
      throws (1: IoError io)
  i64 atomicIncrement(1: binary table, 2: binary key, 3: binary column, 4: i64 amount)
      throws (1: IoError io, 2: IllegalArgument illegal)
  void increment(1: Increment increment) throws (1: IoError io)
  void incrementRows(1: list<Increment> increments) throws (1: IoError io)
  list<Cell> append(1: Append append) throws (1: IoError io)
  bool checkAndPut(1: binary table, 2: binary key, 3: binary column, 5: binary value,
      6: Mutation put, 7: Attributes attributes) throws (1: IoError io, 2: IllegalArgument illegal)

  i32 scannerOpen(1: binary table, 2: binary start, 3: list<binary> columns,
      4: Attributes attributes) throws (1: IoError io)
  i32 scannerOpenTs(1: binary table, 2: binary start, 3: list<binary> columns, 4: i64 before,
      5: Attributes attributes) throws (1: IoError io)
  i32 scannerOpenWithStop(1: binary table, 2: binary start, 3: binary stop, 4: list<binary> columns,
      5: Attributes attributes) throws (1: IoError io)
  i32 scannerOpenWithStopTs(1: binary table, 2: binary start, 3: binary stop,
      4: list<binary> columns, 5: i64 before, 6: Attributes attributes) throws (1: IoError io)
  i32 scannerOpenWithPrefix(1: binary table, 2: binary prefix, 3: list<binary> columns,
      4: Attributes attributes) throws (1: IoError io)
  i32 scannerOpenWithScan(1: binary table, 2: Scan scan, 3: Attributes attributes)
      throws (1: IoError io)
  list<RowResult> scannerGet(1: i32 id) throws (1: IoError io, 2: IllegalArgument illegal)
  list<RowResult> scannerGetList(1: i32 id, 2: i32 results)
      throws (1: IoError io, 2: IllegalArgument illegal)
  void scannerClose(1: i32 id) throws (1: IoError io, 2: IllegalArgument illegal)
}
