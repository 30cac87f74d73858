import { expect, test } from "./console";

test("the program serves the console's files and licences, gzipped or not", async ({
  request,
  server,
}) => {
  const get = (path: string, encoding: string) =>
    request.get(server.url + path, { headers: { "Accept-Encoding": encoding } });
  const page = await get("/", "gzip");
  expect(page.headers()["content-security-policy"]).toContain("default-src 'none'");
  expect(page.headers()["cache-control"]).toBe("no-cache");

  const script = /src="([^"]+\.js)"/.exec(await page.text())?.[1] ?? "";
  const [packed, plain] = [await get(script, "gzip"), await get(script, "identity")];
  expect(packed.headers()).toMatchObject({
    "content-encoding": "gzip",
    "cache-control": expect.stringContaining("immutable"),
  });
  expect(plain.headers()["content-encoding"]).toBeUndefined();
  expect((await plain.body()).equals(await packed.body())).toBe(true);

  expect(await (await get("/assets/licences.txt", "gzip")).text()).toContain(
    "SIL OPEN FONT LICENSE",
  );
  expect((await get("/assets/none.js", "gzip")).status()).toBe(404);
});

test("every page fits a narrow window, and the theme follows the system until one is chosen", async ({
  page,
  server,
  ui,
}) => {
  server.sql("CREATE TABLE a_table_with_quite_a_long_name_indeed (a int)");
  await page.setViewportSize({ width: 375, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(server.url);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  const landmarks = {
    Query: "Results appear here",
    Tables: "Kind",
    Import: "Drop a file here",
    Tablespaces: "No tablespace is",
    Status: "Throughput",
  };
  for (const [name, landmark] of Object.entries(landmarks)) {
    await ui.visit(name);
    await expect(page.getByText(landmark)).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  }
  await ui.button("Use the light theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
});
