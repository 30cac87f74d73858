import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "./console";

test("once there are users, each logs in and is offered only what they may do", async ({
  page,
  server,
  ui,
}) => {
  server.sql("CREATE TABLE notes AS SELECT 'kept' AS note");
  server.run(["user", "add", "ann", "--grant", "read"], "correct horse\n");
  await page.goto(server.url);
  await page.getByLabel("User").fill("ann");
  await page.getByLabel("Password").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await page.getByLabel("Password").fill("correct horse");
  await page.keyboard.press("Enter");

  await ui.run("SELECT * FROM notes");
  await ui.expectRows([["kept"]]);
  expect((await ui.download("CSV")).bytes.toString()).toContain("kept");
  await page.goto(`${server.url}/#/tables/default/sql/notes`);
  await expect(page.getByRole("heading", { name: "notes" })).toBeVisible();
  await expect(ui.button("Drop notes")).toBeHidden();

  await ui.button("Log out").click();
  await expect(page.getByLabel("Password")).toBeVisible();
  expect(
    (
      await page.request.get(`${server.url}/api/v1/databases`, {
        headers: { "X-Requested-With": "fetch" },
      })
    ).status(),
  ).toBe(401);
});

test("a page of another origin can neither change the database nor frame the console", async ({
  page,
  server,
}) => {
  const other = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<iframe src="${server.url}"></iframe>`),
  );
  await once(other.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`);
    const reply = page.waitForResponse("**/api/v1/sql");
    await page.evaluate(async (url) => {
      await fetch(`${url}/api/v1/sql`, {
        method: "POST",
        mode: "no-cors",
        body: "CREATE TABLE t (a int)",
      }).catch(() => undefined);
    }, server.url);
    expect((await reply).status()).toBe(403);
    expect(server.sql("SHOW TABLES")).toBe("");
    expect(page.frames()[1]?.url()).toMatch(/^chrome-error:/);
  } finally {
    other.close();
    other.closeAllConnections();
  }
});
