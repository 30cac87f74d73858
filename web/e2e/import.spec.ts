import { expect, test } from "./console";

test("a file from Excel becomes a table, which is queried, charted and downloaded", async ({
  page,
  server,
  ui,
}) => {
  const lines = [
    "Order No.;City: name;Total",
    "007;Zürich;10.50",
    "008;=1+1;4.25",
    "009;Zürich;2.00",
    "",
  ];
  const file = server.writeFile("Sales 2024.csv", Buffer.from(lines.join("\r\n"), "latin1"));
  await page.goto(server.url);
  await page.getByRole("link", { name: "Create a table from a file" }).click();
  await page.getByLabel("File", { exact: true }).setInputFiles(file);

  await expect(page.getByLabel("Table name")).toHaveValue("sales_2024");
  await page
    .getByRole("combobox", { name: "Encoding" })
    .selectOption({ label: "Western (Windows-1252)" });
  await expect(page.getByRole("table", { name: "Preview" })).toContainText("Zürich");
  await page.getByLabel("Description").fill("Orders by city");
  await page.getByLabel("Name of city_name").fill("city");
  await page.getByLabel("Type of total").fill("decimal(8,2)");
  await ui.button("Create table").click();
  await expect(page.getByText("Imported 3 rows into sales_2024")).toBeVisible();

  await page.getByRole("link", { name: "Open the table" }).click();
  await expect(page.getByText("Orders by city")).toBeVisible();
  await ui.expectRows([
    ["007", "Zürich", "10.50"],
    ["008", "=1+1", "4.25"],
    ["009", "Zürich", "2.00"],
  ]);

  await ui.visit("Query");
  await ui.run(
    "SELECT city, sum(total) AS total FROM sales_2024 GROUP BY city ORDER BY total DESC",
  );
  await ui.expectRows([
    ["Zürich", "12.50"],
    ["=1+1", "4.25"],
  ]);

  await ui.tab("Chart");
  for (const kind of ["Bar", "Line", "Scatter"]) {
    await page.getByRole("radio", { name: kind }).click();
    const chart = page.getByRole("img", { name: `${kind} chart of total by city` });
    // Only the series is drawn in a colour that is not grey.
    const hasColour = (canvas: HTMLCanvasElement) => {
      const pixels =
        canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ??
        new Uint8ClampedArray();
      return pixels.some(
        (red, at) =>
          at % 4 === 0 && (pixels[at + 3] ?? 0) > 100 && (pixels[at + 1] ?? 0) - red > 80,
      );
    };
    await expect.poll(() => chart.evaluate(hasColour)).toBe(true);
  }

  const csv = await ui.download("CSV");
  expect(csv.name).toBe("Query 1.csv");
  expect(csv.bytes.toString().trim().split(/\r?\n/)).toEqual([
    "city,total",
    "Zürich,12.50",
    "'=1+1,4.25",
  ]);
  const json = await ui.download("JSON");
  expect(JSON.parse(json.bytes.toString())).toEqual([
    { city: "Zürich", total: 12.5 },
    { city: "=1+1", total: 4.25 },
  ]);
  const parquet = await ui.download("Parquet");
  server.run(["import", server.writeFile("again.parquet", parquet.bytes), "--table", "again"]);
  expect(server.sql("SELECT * FROM again")).toBe("Zürich\t12.50\n=1+1\t4.25\n");
});

test("a failed import can be mended, and a row key makes a wide table", async ({
  page,
  server,
  ui,
}) => {
  await page.goto(`${server.url}/#/import`);
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles(server.writeFile("pets.txt", "rex 4\ntom many\n"));
  await page.getByRole("combobox", { name: "Delimiter" }).selectOption({ label: "Space" });
  await expect(page.getByLabel("The first line is a header")).not.toBeChecked();
  await page.getByLabel("Name of _c1").fill("legs");
  await page.getByLabel("Name of _c0").fill("name");
  await page.getByLabel("Type of _c1").fill("int");
  await page.getByLabel("Row key").first().check();
  await ui.button("Create table").click();
  await expect(page.getByRole("alert")).toContainText("many");

  await page.getByLabel("Type of _c1").fill("");
  await ui.button("Create table").click();
  await expect(page.getByText("Imported 2 rows into pets")).toBeVisible();
  expect(server.run(["hbase", "-e", "get 'pets', 'tom'"])).toContain("value=many");

  await ui.button("Import another file").click();
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles(server.writeFile("pets.csv", "name,legs\ntom,4\n"));
  await expect(ui.button("Create table")).toBeDisabled();
  await page.getByLabel("pets already exists").check();
  await ui.button("Add the rows").click();
  await expect(page.getByText("Imported 1 row into pets")).toBeVisible();
  expect(server.sql("SELECT * FROM pets ORDER BY name")).toBe("rex\t4\ntom\t4\n");
});

test("a header with no rows makes an empty table", async ({ page, server, ui }) => {
  await page.goto(`${server.url}/#/import`);
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles(server.writeFile("none.csv", "\ufeffa.b,c:d\r\n"));
  await ui.button("Create table").click();
  await page.getByRole("link", { name: "Open the table" }).click();
  await expect(ui.grid.getByRole("columnheader")).toHaveText([/^a_b/, /^c_d/]);
  await expect(ui.grid).toContainText("No rows");
});
