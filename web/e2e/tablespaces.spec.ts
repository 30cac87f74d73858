import { join } from "node:path";
import { expect, test } from "./console";

test("a tablespace is deployed, queried by key and rolled back", async ({ page, server, ui }) => {
  const generate = (output: string, views: string) => {
    const input = server.writeFile(
      `${output}.tsv`,
      `about\t1\nhome\t${views}\nshop\t3\nterms\t4\n`,
    );
    const table = [
      "--table",
      "pages",
      "--schema",
      "page:string,views:long",
      "--partitionby",
      "page",
    ];
    server.run([
      "tablespace",
      "simple-generate",
      "--tablespace",
      "site",
      "--input",
      input,
      "--output",
      output,
      "--partitions",
      "2",
      ...table,
    ]);
    return join(server.folder, output, "site");
  };
  await page.goto(`${server.url}/#/tablespaces`);
  await ui.button("Deploy").click();
  await page.getByRole("dialog").getByLabel("Tablespace", { exact: true }).fill("site");
  await page.getByLabel("Folder on the server").fill(generate("first", "9007199254740993"));
  await ui.confirm("Deploy");
  await page
    .getByRole("table", { name: "Tablespaces" })
    .getByRole("link", { name: "site" })
    .click();

  await ui.button("Deploy").click();
  await page.getByLabel("Folder on the server").fill(generate("second", "2"));
  await ui.confirm("Deploy");
  await expect(ui.button("Roll back")).toBeVisible();
  await ui.tab("Query");
  await page.getByRole("textbox", { name: "Key" }).fill("home");
  await ui.run("SELECT page, views, 1 FROM pages WHERE page = 'home'");
  await ui.expectRows([["home", "2", "1"]]);

  await ui.tab("Versions");
  await ui.button("Roll back").click();
  await ui.confirm("Roll back");
  await expect(ui.button("Roll forward")).toBeVisible();
  const served = await (await page.request.get(`${server.url}/api/tablespace/site`)).text();
  await expect(
    page
      .getByRole("row", { name: / serving$/ })
      .getByRole("cell")
      .first(),
  ).toHaveText(/"version":(\d+)/.exec(served)?.[1] ?? "none");

  await ui.tab("Query");
  await ui.button("Run").click();
  await ui.expectRows([["home", "9007199254740993", "1"]]);
  await ui.tab("Partitions");
  await expect(page.getByRole("table", { name: "Partitions" }).getByRole("row")).toHaveCount(3);
});
