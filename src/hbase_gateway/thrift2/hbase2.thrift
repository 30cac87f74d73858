// The wire format of HBase's second Thrift gateway. Only method names, field ids and types travel.
// Fields that are mere hints are left out, and so skipped.

namespace cpp colonnade.thrift2

typedef map<binary, binary> Attributes

enum DeleteKind { kVersion = 0, kColumn = 1, kFamily = 2, kFamilyVersion = 3 }

enum Logging { kUsual = 0, kSkip = 1, kLater = 2, kFlush = 3, kSync = 4 }

struct TimeRange {
  1: i64 min
  2: i64 max
}

struct Column {
  1: binary family
  2: optional binary qualifier
  3: optional i64 timestamp
}

struct Cell {
  1: binary family
  2: binary qualifier
  3: binary value
  4: optional i64 timestamp
  6: optional i8 type
}

struct Amount {
  1: binary family
  2: binary qualifier
  3: i64 amount = 1
}

// A missing row has no key.
struct Result {
  1: optional binary key
  2: list<Cell> cells
  3: bool stale = false
  4: bool partial = false
}

struct Visibility {
  1: optional string expression
}

struct Get {
  1: binary key
  2: optional list<Column> columns
  3: optional i64 timestamp
  4: optional TimeRange times
  5: optional i32 versions
  6: optional binary filter
  12: optional i32 cells_per_family
  13: optional i32 family_offset
  14: optional bool existence_only
  15: optional binary java_filter
}

struct Put {
  1: binary key
  2: list<Cell> cells
  3: optional i64 timestamp
  5: optional Attributes attributes
  6: optional Logging logging
  7: optional Visibility visibility
}

struct Delete {
  1: binary key
  2: optional list<Column> columns
  3: optional i64 timestamp
  4: DeleteKind kind = DeleteKind.kColumn
  7: optional Logging logging
}

struct Increment {
  1: binary key
  2: list<Amount> amounts
  4: optional Attributes attributes
  5: optional Logging logging
  6: optional Visibility visibility
  7: bool wants_result = true
}

struct Append {
  1: binary key
  2: list<Cell> cells
  3: optional Attributes attributes
  4: optional Logging logging
  5: optional Visibility visibility
  6: bool wants_result = true
}

struct Scan {
  1: optional binary start
  2: optional binary stop
  3: optional list<Column> columns
  5: i32 versions = 1
  6: optional TimeRange times
  7: optional binary filter
  8: optional i32 cells_per_result
  11: optional bool reversed
  13: optional map<binary, TimeRange> family_times
  15: optional i32 max_rows
  18: optional binary java_filter
}

// It has one of the two.
struct Mutation {
  1: optional Put put
  2: optional Delete deletion
}

struct RowMutations {
  1: binary key
  2: list<Mutation> mutations
}

struct Region {
  1: i64 id
  2: binary table
  3: binary start_key
  4: binary end_key
  5: bool offline
  6: bool split
  7: i32 replica
}

struct Server {
  1: string host
  2: i32 port
  3: i64 started
}

struct Location {
  1: Server server
  2: Region region
}

struct TableName {
  1: optional binary space
  2: binary name
}

// families.cc has the meanings of the codes.
struct Family {
  1: binary name
  2: optional Attributes attributes
  4: optional i32 block_bytes
  5: optional i32 bloom_filter_code
  6: optional i32 compression_code
  8: optional i32 encoding_code
  9: optional i32 keep_deleted_code
  10: optional i32 versions
  11: optional i32 min_versions
  12: optional i32 replication_scope
  13: optional i32 ttl_seconds
  14: optional bool block_cache
  20: optional bool in_memory
}

struct Table {
  1: TableName name
  2: optional list<Family> families
  3: Attributes attributes
  4: Logging logging
}

struct Namespace {
  1: string name
  2: map<string, string> properties
}

exception IoError {
  1: string message
  2: bool can_retry
}

exception IllegalArgument {
  1: string message
}

service Hbase {
  bool exists(1: binary table, 2: Get get) throws (1: IoError io)
  list<bool> existsAll(1: binary table, 2: list<Get> gets) throws (1: IoError io)
  Result get(1: binary table, 2: Get get) throws (1: IoError io)
  list<Result> getMultiple(1: binary table, 2: list<Get> gets) throws (1: IoError io)
  i32 openScanner(1: binary table, 2: Scan scan) throws (1: IoError io)
  list<Result> getScannerRows(1: i32 id, 2: i32 results = 1)
      throws (1: IoError io, 2: IllegalArgument illegal)
  void closeScanner(1: i32 id) throws (1: IoError io, 2: IllegalArgument illegal)
  list<Result> getScannerResults(1: binary table, 2: Scan scan, 3: i32 results = 1)
      throws (1: IoError io)

  void put(1: binary table, 2: Put put) throws (1: IoError io)
  void putMultiple(1: binary table, 2: list<Put> puts) throws (1: IoError io)
  void deleteSingle(1: binary table, 2: Delete deletion) throws (1: IoError io)
  list<Delete> deleteMultiple(1: binary table, 2: list<Delete> deletions) throws (1: IoError io)
  void mutateRow(1: binary table, 2: RowMutations row) throws (1: IoError io)
  Result increment(1: binary table, 2: Increment increment) throws (1: IoError io)
  Result append(1: binary table, 2: Append append) throws (1: IoError io)
  bool checkAndPut(1: binary table, 2: binary key, 3: binary family, 4: binary qualifier,
      5: binary value, 6: Put put) throws (1: IoError io)
  bool checkAndDelete(1: binary table, 2: binary key, 3: binary family, 4: binary qualifier,
      5: binary value, 6: Delete deletion) throws (1: IoError io)
  bool checkAndMutate(1: binary table, 2: binary key, 3: binary family, 4: binary qualifier,
      5: i32 comparison, 6: binary value, 7: RowMutations row) throws (1: IoError io)

  bool tableExists(1: TableName table) throws (1: IoError io)
  Table getTableDescriptor(1: TableName table) throws (1: IoError io)
  list<Table> getTableDescriptors(1: list<TableName> tables) throws (1: IoError io)
  list<Table> getTableDescriptorsByPattern(1: string pattern) throws (1: IoError io)
  list<Table> getTableDescriptorsByNamespace(1: string name) throws (1: IoError io)
  list<TableName> getTableNamesByPattern(1: string pattern) throws (1: IoError io)
  list<TableName> getTableNamesByNamespace(1: string name) throws (1: IoError io)
  void createTable(1: Table table) throws (1: IoError io)
  void modifyTable(1: Table table) throws (1: IoError io)
  void deleteTable(1: TableName table) throws (1: IoError io)
  void truncateTable(1: TableName table) throws (1: IoError io)
  void enableTable(1: TableName table) throws (1: IoError io)
  void disableTable(1: TableName table) throws (1: IoError io)
  bool isTableEnabled(1: TableName table) throws (1: IoError io)
  bool isTableDisabled(1: TableName table) throws (1: IoError io)
  bool isTableAvailable(1: TableName table) throws (1: IoError io)
  bool isTableAvailableWithSplit(1: TableName table) throws (1: IoError io)
  void addColumnFamily(1: TableName table, 2: Family family) throws (1: IoError io)
  void modifyColumnFamily(1: TableName table, 2: Family family) throws (1: IoError io)
  void deleteColumnFamily(1: TableName table, 2: binary family) throws (1: IoError io)
  Location getRegionLocation(1: binary table) throws (1: IoError io)
  list<Location> getAllRegionLocations(1: binary table) throws (1: IoError io)

  void createNamespace(1: Namespace space) throws (1: IoError io)
  void modifyNamespace(1: Namespace space) throws (1: IoError io)
  void deleteNamespace(1: string name) throws (1: IoError io)
  Namespace getNamespaceDescriptor(1: string name) throws (1: IoError io)
  list<Namespace> listNamespaceDescriptors() throws (1: IoError io)
  list<string> listNamespaces() throws (1: IoError io)
  i32 getThriftServerType()
  string getClusterId()
}
