// HiveServer2's calls, with the fields that Colonnade reads or writes. Only the methods' names and
// the fields' numbers and types travel. Calls with the same shape share a struct.
namespace cpp colonnade.hive.wire

struct Status { 1: i32 code, 3: optional string sql_state, 4: optional i32 error_code, 5: optional string message }
struct Identifier { 1: binary guid, 2: binary secret }
struct SessionHandle { 1: Identifier id }
struct OperationHandle { 1: Identifier id, 2: i32 kind, 3: bool has_result_set }

union Qualifier { 1: i32 number }
struct Qualifiers { 1: map<string, Qualifier> by_name }
struct PlainType { 1: i32 id, 2: optional Qualifiers qualifiers }
union TypeEntry { 1: PlainType plain }
struct ColumnType { 1: list<TypeEntry> entries }
struct ColumnHeading { 1: string name, 2: ColumnType type, 3: i32 position }
struct Schema { 1: list<ColumnHeading> columns }

struct BoolValue { 1: optional bool value }
struct I8Value { 1: optional i8 value }
struct I16Value { 1: optional i16 value }
struct I32Value { 1: optional i32 value }
struct I64Value { 1: optional i64 value }
struct DoubleValue { 1: optional double value }
struct TextValue { 1: optional binary value }
union Cell {
  1: BoolValue of_bool
  2: I8Value of_i8
  3: I16Value of_i16
  4: I32Value of_i32
  5: I64Value of_i64
  6: DoubleValue of_double
  7: TextValue of_text
}
struct Row { 1: list<Cell> cells }

struct BoolColumn { 1: list<bool> values, 2: binary nulls }
struct I8Column { 1: list<i8> values, 2: binary nulls }
struct I16Column { 1: list<i16> values, 2: binary nulls }
struct I32Column { 1: list<i32> values, 2: binary nulls }
struct I64Column { 1: list<i64> values, 2: binary nulls }
struct DoubleColumn { 1: list<double> values, 2: binary nulls }
struct TextColumn { 1: list<binary> values, 2: binary nulls }
union Column {
  1: BoolColumn of_bool
  2: I8Column of_i8
  3: I16Column of_i16
  4: I32Column of_i32
  5: I64Column of_i64
  6: DoubleColumn of_double
  7: TextColumn of_text
  8: TextColumn of_binary
}
struct RowSet { 1: i64 offset, 2: list<Row> rows, 3: optional list<Column> columns }

struct OpenRequest { 1: i32 version, 2: optional string user, 3: string password, 4: map<string, string> settings }
struct SessionRequest { 1: SessionHandle session }
struct InfoRequest { 1: SessionHandle session, 2: i32 key }
struct ExecuteRequest {
  1: SessionHandle session
  2: string text
  3: map<string, string> settings
  4: bool is_async
  5: i64 timeout_seconds
}
struct ObjectsRequest { 1: SessionHandle session, 3: string database, 4: string name, 5: string column }
struct TablesRequest { 1: SessionHandle session, 3: string database, 4: string name, 5: list<string> kinds }
struct OperationRequest { 1: OperationHandle operation }
struct FetchRequest { 1: OperationHandle operation, 2: i32 orientation, 3: i64 max_rows, 4: i16 kind }

union Info { 1: string text }
struct Reply { 1: Status status }
struct OpenReply { 1: Status status, 2: i32 version, 3: optional SessionHandle session, 4: map<string, string> settings }
struct InfoReply { 1: Status status, 2: Info info }
struct OperationReply { 1: Status status, 2: optional OperationHandle operation }
struct StateReply {
  1: Status status
  2: optional i32 state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
  9: optional bool has_result_set
  11: optional i64 rows_changed
}
struct SchemaReply { 1: Status status, 2: optional Schema schema }
struct FetchReply { 1: Status status, 2: optional bool has_more, 3: optional RowSet rows }
struct QueryIdReply { 1: string id }

service Calls {
  OpenReply OpenSession(1: OpenRequest request)
  Reply CloseSession(1: SessionRequest request)
  Reply SetClientInfo(1: SessionRequest request)
  InfoReply GetInfo(1: InfoRequest request)

  OperationReply ExecuteStatement(1: ExecuteRequest request)
  StateReply GetOperationStatus(1: OperationRequest request)
  SchemaReply GetResultSetMetadata(1: OperationRequest request)
  FetchReply FetchResults(1: FetchRequest request)
  QueryIdReply GetQueryId(1: OperationRequest request)
  Reply CancelOperation(1: OperationRequest request)
  Reply CloseOperation(1: OperationRequest request)

  OperationReply GetTypeInfo(1: SessionRequest request)
  OperationReply GetCatalogs(1: SessionRequest request)
  OperationReply GetSchemas(1: ObjectsRequest request)
  OperationReply GetTables(1: TablesRequest request)
  OperationReply GetTableTypes(1: SessionRequest request)
  OperationReply GetColumns(1: ObjectsRequest request)
  OperationReply GetFunctions(1: ObjectsRequest request)
  OperationReply GetPrimaryKeys(1: ObjectsRequest request)
  OperationReply GetCrossReference(1: SessionRequest request)
}
