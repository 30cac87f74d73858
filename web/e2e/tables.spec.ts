import { expect, test } from "./console";

test("an edited cell changes what SQL sees, and keeps its history", async ({
  page,
  server,
  ui,
}) => {
  server.run(["hbase", "-e", "create 'stock', {NAME => 'd', VERSIONS => 3}"]);
  server.sql(`CREATE EXTERNAL TABLE stock (item string, n int)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,d:n');
    INSERT INTO stock VALUES ('bolt', 5), ('nail', 10), ('nut', 20)`);
  await page.goto(server.url);
  await ui.run("SELECT sum(n) FROM stock");
  await ui.expectRows([["35"]]);

  await ui.visit("Tables");
  await page.getByRole("table").getByRole("link", { name: "stock" }).click();
  await ui.tab("Cells");
  await page.getByLabel("Row key starts with").fill("n");
  await ui.expectRows([
    ["nail", "10"],
    ["nut", "20"],
  ]);
  await ui.cell("10").dblclick();
  await expect(page.getByRole("textbox", { name: "Value" })).toBeFocused();
  await page.keyboard.type("999");
  await page.keyboard.press("Enter");
  await ui.expectRows([
    ["nail", "999"],
    ["nut", "20"],
  ]);
  const versions = page.getByRole("region", { name: "Versions" }).getByRole("listitem");
  await expect(versions).toHaveText([/^999/, /^10/]);

  await ui.cell("nut").click();
  await ui.button("Delete row").click();
  await ui.confirm("Delete");
  await ui.visit("Query");
  await ui.button("Run").click();
  await ui.expectRows([["1004"]]);
});

test("a wide table with no mapping takes binary cells", async ({ page, server, ui }) => {
  server.run(["hql", "-e", "CREATE TABLE Blobs (data)"]);
  await page.goto(`${server.url}/#/tables`);
  await page.getByRole("table").getByRole("link", { name: "Blobs" }).click();
  await ui.button("Add cell").click();
  await page.getByRole("textbox", { name: "Row key" }).fill("k");
  await page.getByRole("textbox", { name: "Qualifier" }).fill("q");
  await page
    .getByRole("radiogroup", { name: "Form of the value" })
    .getByRole("radio", { name: "Hex" })
    .click();
  await page.getByRole("textbox", { name: "Value" }).fill("ff 00 0d");
  await ui.confirm("Add");
  await ui.expectRows([["k", "0xff000d"]]);

  // A timestamp in nanoseconds has more digits than a double.
  const [hex, timestamp] = server
    .sql("SELECT hex(value), `timestamp` FROM cells('Blobs')")
    .trim()
    .split("\t");
  expect(hex).toBe("FF000D");
  await expect(page.getByRole("region", { name: "Versions" })).toContainText(timestamp ?? "none");
  await ui.button("Delete cell").click();
  await ui.confirm("Delete");
  await expect(page.getByText("This table has no rows")).toBeVisible();
});

test("a table shows its schema, summaries and partitions, and can be dropped", async ({
  page,
  server,
  ui,
}) => {
  server.sql(`CREATE TABLE sales (amount int COMMENT 'In pence', tags array<string>) PARTITIONED BY (shop string);
    INSERT INTO sales VALUES (1, array('a'), 'north'), (2, NULL, 'north'), (4, NULL, 'north'), (9, NULL, 'south'), (NULL, NULL, 'north')`);
  await page.goto(`${server.url}/#/tables/default/sql/sales`);
  await ui.tab("Schema");
  await expect(page.getByRole("row", { name: "amount int In pence" })).toBeVisible();

  await ui.tab("Summary");
  const amount = page.getByRole("region", { name: "amount" });
  await expect(amount.getByRole("definition")).toHaveText(["4", "1 (20%)", "1", "9", "4"]);
  await expect(amount.getByRole("img", { name: "Histogram" }).getByTitle("1 row")).toHaveCount(4);
  await expect(page.getByRole("region", { name: "tags" }).getByRole("definition")).toHaveText([
    "4 (80%)",
  ]);
  await expect(page.getByRole("region", { name: "shop" }).getByRole("listitem")).toHaveText([
    "north80%",
    "south20%",
  ]);

  await ui.tab("Partitions");
  await expect(page.getByRole("row", { name: "shop=north 4" })).toBeVisible();
  await ui.button("Drop sales").click();
  await ui.confirm("Drop");
  await expect(page.getByText("has no tables yet").filter({ visible: true })).toBeVisible();
});
