// Writes a few flights as wide rows, reads them back, and queries the same rows with SQL.

#include <colonnade/database.h>

#include <iostream>
#include <string>
#include <vector>

namespace {

colonnade::RowMutation Flight(const std::string& id, const std::string& carrier, int minutes_late) {
  colonnade::RowMutation row{id};
  row.Put("dims", "carrier", carrier).Put("measures", "late", std::to_string(minutes_late));
  return row;
}

void WriteAndRead(colonnade::Table& flights) {
  const std::vector rows = {Flight("JFK-001", "AA", 12), Flight("JFK-002", "UA", 0),
                            Flight("LAX-001", "AA", 45), Flight("LAX-002", "UA", 7)};
  flights.Batch(rows);
  flights.Put("JFK-002", "measures", "late", "31");
  std::cout << "JFK-002 is " << flights.Get("JFK-002").Value("measures", "late").value_or("?")
            << " minutes late\n";

  for (const colonnade::Cell& cell :
       flights.Scan({.rows = {.begin = "LAX"}, .filter = "ValueFilter(=, 'binary:AA')"})) {
    std::cout << cell.row << " is flown by " << cell.value << '\n';
  }
}

void Query(colonnade::Session& session) {
  session.Execute(R"(
      CREATE EXTERNAL TABLE IF NOT EXISTS flights (id string, carrier string, late int)
      STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
      WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,dims:carrier,measures:late'))");
  const auto rows = session.Execute(
      "SELECT carrier, avg(late) FROM flights WHERE late > ? GROUP BY carrier ORDER BY carrier",
      {5});
  while (rows->Next()) {
    std::cout << rows->Text(0).value_or("?") << " averages " << rows->Double(1).value_or(0) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: flights FOLDER\n";
    return 2;
  }
  try {
    const auto database = colonnade::Database::Open(argv[1]);
    if (!database->HasTable("flights")) {
      database->CreateTable("flights", {.families = {{"dims"}, {"measures"}}});
    }
    WriteAndRead(*database->OpenTable("flights"));
    Query(*database->NewSession());
  } catch (const colonnade::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
