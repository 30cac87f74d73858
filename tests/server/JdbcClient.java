import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Takes a query that never ends, and then URLs. Prints what each URL's server answers. */
public class JdbcClient {
  public static void main(String[] arguments) throws Exception {
    for (int i = 1; i < arguments.length; i++) {
      try (Connection connection = DriverManager.getConnection(arguments[i], "ann", "secret")) {
        runStatements(connection);
        describe(connection.getMetaData());
        if (i == 1) timeOut(connection, arguments[0]);
        connection.createStatement().execute("DROP DATABASE shop CASCADE");
      }
    }
  }

  static void runStatements(Connection connection) throws SQLException {
    Statement statement =
        connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
    statement.execute("CREATE DATABASE shop");
    connection.setSchema("shop");
    statement.execute(
        "CREATE TABLE sales (id int, price decimal(6,2), item varchar(9), sold timestamp,"
            + " PRIMARY KEY (id) DISABLE NOVALIDATE)");
    statement.execute("CREATE VIEW cheap AS SELECT id FROM sales WHERE price < 2");
    PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO sales VALUES (?, 1.25, ?, '2020-01-31 08:05:00'), (2, NULL, NULL, NULL)");
    insert.setInt(1, 1);
    insert.setString(2, "it's");
    System.out.println("inserted " + insert.executeUpdate() + " in " + connection.getSchema());
    ResultSet rows = statement.executeQuery("SELECT * FROM sales ORDER BY id");
    print("rows", rows, "id", "price", "item", "sold");
    rows.beforeFirst();
    print("again", rows, "sales.id");
    try {
      statement.execute("SELECT * FROM nowhere");
    } catch (SQLException error) {
      System.out.println("error " + error.getErrorCode() + " " + error.getSQLState());
    }
    System.out.println("valid " + connection.isValid(5));
  }

  static void describe(DatabaseMetaData about) throws SQLException {
    print("catalogs", about.getCatalogs(), "TABLE_CAT");
    print("schemas", about.getSchemas(), "TABLE_SCHEM");
    print("kinds", about.getTableTypes(), "TABLE_TYPE");
    print("tables", about.getTables(null, "s_op", "%", null), "TABLE_NAME", "TABLE_TYPE");
    print("views", about.getTables(null, null, null, new String[] {"VIEW"}), "TABLE_NAME");
    print("columns", about.getColumns(null, "shop", "sales", "%i%e%"),
        "COLUMN_NAME", "DATA_TYPE", "COLUMN_SIZE", "ORDINAL_POSITION");
    print("keys", about.getPrimaryKeys(null, "shop", "sales"), "COLUMN_NAME", "KEY_SEQ");
    print("references", about.getCrossReference(null, "shop", "sales", null, "shop", "sales"));
    print("functions", about.getFunctions(null, null, "explode"), "FUNCTION_NAME", "FUNCTION_TYPE");
    ResultSet types = about.getTypeInfo();
    types.next();
    System.out.println("type " + types.getString("TYPE_NAME") + " " + types.getInt("DATA_TYPE"));
  }

  static void timeOut(Connection connection, String endless) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(1);
    try {
      statement.execute(endless);
    } catch (SQLTimeoutException error) {
      System.out.println("timed out");
    }
  }

  static void print(String label, ResultSet rows, String... columns) throws SQLException {
    List<List<Object>> all = new ArrayList<>();
    while (rows.next()) {
      List<Object> row = new ArrayList<>();
      for (String column : columns) row.add(rows.getObject(column));
      all.add(row);
    }
    System.out.println(label + " " + all);
  }
}
