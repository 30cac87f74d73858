import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { Server } from "./server";

// Chromium logs each status of 400 or more, which many tests cause.
const HARMLESS = /^Failed to load resource/;

/** The steps that many tests take. Anything else is done on `page`. */
class ConsolePage {
  constructor(readonly page: Page) {}

  async visit(name: string): Promise<void> {
    await this.page
      .getByRole("navigation", { name: "Pages" })
      .getByRole("link", { name, exact: true })
      .click();
  }

  button(name: string, within: Page | Locator = this.page): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  /** Presses a button of the open dialog, and waits for that to close. */
  async confirm(verb: string): Promise<void> {
    const dialog = this.page.getByRole("dialog");
    await this.button(verb, dialog).click();
    await expect(dialog).toBeHidden();
  }

  get editor(): Locator {
    return this.page.getByRole("textbox", { name: "Query", exact: true });
  }

  get grid(): Locator {
    return this.page.getByRole("grid");
  }

  cell(text: string): Locator {
    return this.grid.getByRole("gridcell", { name: text, exact: true });
  }

  async type(text: string): Promise<void> {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async run(text: string): Promise<void> {
    await this.type(text);
    await this.page.keyboard.press("ControlOrMeta+Enter");
  }

  /** Waits for the grid to show just these. */
  async expectRows(rows: string[][]): Promise<void> {
    await expect(this.grid.getByRole("gridcell")).toHaveText(rows.flat());
    await expect(this.grid).toHaveAttribute("aria-rowcount", String(rows.length + 1));
  }

  async download(format: string): Promise<{ name: string; bytes: Buffer }> {
    await this.button("Download").click();
    const [download] = await Promise.all([
      this.page.waitForEvent("download"),
      this.page.getByRole("menuitem", { name: format }).click(),
    ]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
}

/** Each test has its own server, and fails if the page throws, breaks its policy or calls another origin. */
export const test = base.extend<{ server: Server; ui: ConsolePage }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from here.
  server: async ({}, use) => {
    const server = new Server();
    try {
      await server.start();
      await use(server);
    } finally {
      await server.stop();
    }
  },
  ui: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== server.url) faults.push(`Requested ${request.url()}`);
    });
    page.on("console", (message) => {
      if (message.type() === "error" && !HARMLESS.test(message.text())) faults.push(message.text());
    });
    await use(new ConsolePage(page));
    expect(faults).toEqual([]);
  },
});

export { expect };
