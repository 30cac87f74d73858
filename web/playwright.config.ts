import { defineConfig } from "@playwright/test";
import { execFileSync } from "node:child_process";

const onPath = () =>
  execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], {
    encoding: "utf8",
  }).trim();

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? onPath(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
