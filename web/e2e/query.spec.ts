import { expect, test } from "./console";

const NUMBERS = `CREATE TABLE numbers AS
  SELECT pos + 1 AS n, concat('row ', pos + 1) AS label
  FROM (SELECT posexplode(split(space(100000), ' ')) AS (pos, blank)) t`;

test("a first visit offers sample data, and runs a query on it", async ({ page, server, ui }) => {
  await page.goto(server.url);
  await ui.button("Load sample data").click();
  await expect(ui.cell("Kestrel")).toBeVisible();
  await expect(ui.button("flights")).toBeVisible();

  await ui.tab("Plan");
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("100,000 rows");
  await expect(page.getByRole("definition").last()).toHaveText(/^[\d.]+ ms$/);
});

test("values are shown exactly, and text stays text", async ({ page, context, server, ui }) => {
  const markup = '<img src="x" onerror="document.title=1">';
  await context.grantPermissions(["clipboard-read"]);
  await page.goto(server.url);
  await ui.run(`SELECT 9223372036854775807L AS big, cast(NULL AS string) AS a, 'NULL' AS b,
    unhex('00ff') AS bytes, '=A1\\nx' AS formula, '${markup}' AS \`<b>name</b>\``);
  await ui.expectRows([["9223372036854775807", "NULL", "NULL", "0x00ff", "=A1\\nx", markup]]);
  await expect(ui.grid.locator(".value-null")).toHaveCount(1);
  await expect(ui.grid.getByRole("columnheader").last()).toContainText("<b>name</b>");
  await expect(ui.grid.locator("img, b")).toHaveCount(0);

  await ui.cell("0x00ff").click();
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("ControlOrMeta+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`0x00ff\t"'=A1\nx"`);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog").locator("pre")).toHaveText("=A1\nx");
  await page.keyboard.press("Escape");
  await expect(ui.grid).toBeFocused();

  // The first two are equal as doubles.
  await ui.run("SELECT explode(array(9007199254740993L, 9007199254740992L, NULL, -10L, 9L)) AS n");
  await expect(ui.cell("-10")).toBeVisible();
  await ui.grid.getByRole("columnheader").click();
  await ui.expectRows([["-10"], ["9"], ["9007199254740992"], ["9007199254740993"], ["NULL"]]);
});

test("the grid holds 100,000 rows and draws only those in view", async ({ page, server, ui }) => {
  server.sql(NUMBERS);
  await page.goto(server.url);
  await ui.run("SELECT * FROM numbers ORDER BY n");
  await expect(page.getByText(/^First 100,000 rows in/)).toBeVisible();
  await ui.cell("row 1").click();
  await page.keyboard.press("ControlOrMeta+ArrowDown");
  await expect(ui.cell("row 100000")).toBeInViewport({ ratio: 0.9 });
  expect(await ui.grid.getByRole("row").count()).toBeLessThan(60);

  const { bytes } = await ui.download("CSV");
  expect(bytes.toString().trim().split("\n")).toHaveLength(1 + 100_001);
});

test("the editor completes names, runs a selection and marks an error", async ({
  page,
  server,
  ui,
}) => {
  server.sql("CREATE TABLE trips (carrier string); INSERT INTO trips VALUES ('AA')");
  await page.goto(server.url);
  await expect(ui.button("trips")).toBeVisible();
  await ui.type("SELECT * FROM trips WHERE ");
  await page.keyboard.type("carr");
  await page.getByRole("option", { name: "carrier" }).click();
  await expect(ui.editor).toHaveText("SELECT * FROM trips WHERE carrier");

  await ui.type("DROP TABLE trips;\nSELECT '😀', carier FROM trips");
  await page.keyboard.press("Shift+Home");
  await ui.button("Run selection").click();
  await expect(page.getByRole("alert")).toContainText("Did you mean 'carrier'?");
  await expect(ui.editor.locator(".cm-lintRange-error")).toHaveText("carier");
  expect(server.sql("SELECT * FROM trips")).toBe("AA\n");
});

test("a tab keeps its session, and runs HQL too", async ({ page, server, ui }) => {
  await page.goto(server.url);
  await ui.run("CREATE DATABASE shop; USE shop; CREATE TEMPORARY TABLE t AS SELECT 7 AS n");
  await expect(page.getByRole("combobox", { name: "Database" }).locator(":checked")).toHaveText(
    "shop",
  );
  await ui.run("SELECT n FROM t; SELECT n + 1 FROM t");
  await ui.expectRows([["8"]]);
  await page.getByRole("combobox", { name: "Result" }).selectOption({ label: "Result 1" });
  await ui.expectRows([["7"]]);

  await ui.button("New query").click();
  await page.getByRole("radio", { name: "HQL", exact: true }).click();
  await ui.run(
    "CREATE TABLE pages (body); INSERT INTO pages VALUES ('home', 'body', 'hello'); SELECT * FROM pages",
  );
  await expect(ui.cell("hello")).toBeVisible();
  await expect(ui.button("pages")).toBeVisible();
});

test("a session that has ended is replaced, with a warning", async ({ page, server, ui }) => {
  await page.goto(server.url);
  const [opened] = await Promise.all([page.waitForResponse("**/sessions"), ui.run("SELECT 1")]);
  await ui.expectRows([["1"]]);
  await page.request.delete(`${opened.url()}/${((await opened.json()) as { id: string }).id}`);
  await ui.run("SELECT 2");
  await ui.expectRows([["2"]]);
  await ui.tab("Messages (1)");
  await expect(page.getByText("temporary tables are gone")).toBeVisible();
});

test("history and saved queries outlast the page", async ({ page, server, ui }) => {
  await page.goto(server.url);
  await ui.run("SELECT 6 * 7");
  await ui.expectRows([["42"]]);
  await page.keyboard.press("ControlOrMeta+s");
  await page.getByRole("dialog").getByLabel("Name").fill("The answer / 100%");
  await ui.confirm("Save");
  await ui.button("Close The answer / 100%").click();
  await page.reload();

  await ui.tab("History");
  await expect(page.getByRole("complementary")).toContainText("SELECT 6 * 7");
  await ui.tab("Saved");
  await ui.button("The answer / 100%").click();
  await expect(ui.editor).toHaveText("SELECT 6 * 7");

  await ui.type("SELECT 'kept nowhere else'");
  await ui.button("Close The answer / 100%").click();
  await ui.confirm("Discard");
  await expect(ui.editor).not.toContainText("nowhere");
});

test("a long query can be cancelled, or killed from the status page", async ({
  page,
  server,
  ui,
}) => {
  const endless =
    "SELECT count(*) FROM numbers a, numbers b WHERE md5(concat(a.label, b.label)) < '1'";
  server.sql(NUMBERS);
  await page.goto(server.url);
  await ui.run(endless);
  await expect(page.getByRole("region", { name: "Results" })).toContainText(endless);
  await ui.button("Cancel").click();
  await expect(page.getByText("The query was cancelled.")).toBeVisible();

  await ui.button("Run").click();
  await ui.visit("Status");
  for (const name of ["Throughput", "Latency", "Memory"])
    await expect(page.getByRole("img", { name })).toBeVisible();
  await ui.button("Kill", page.getByRole("row", { name: "md5" })).click();
  await ui.confirm("Kill");
  await expect(page.getByText("No query is running.")).toBeVisible();
  await ui.visit("Query");
  await expect(page.getByText("The query was cancelled.")).toBeVisible();
});
