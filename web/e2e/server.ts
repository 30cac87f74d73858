import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const OTHER_PORTS = ["hbase", "thrift2", "hive", "rest", "flight"];

/** The `colonnade` on PATH, serving a new database on a port that the system picks. */
export class Server {
  readonly #root = mkdtempSync(join(tmpdir(), "colonnade-console-"));
  /** For files, which the server may read. */
  readonly folder = mkdtempSync(join(this.#root, "files-"));
  readonly #environment = { ...process.env, COLONNADE_DB: join(this.#root, "db") };
  #process?: ChildProcess;
  url = "";

  async start(): Promise<void> {
    const flags = [
      "--http-port",
      "0",
      "--allow-folder",
      this.folder,
      ...OTHER_PORTS.flatMap((name) => [`--${name}-port`, "off"]),
    ];
    const child = spawn("colonnade", ["serve", "--log-level", "error", ...flags], {
      env: this.#environment,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      if (line.startsWith("console ")) this.url = new URL(line.slice("console ".length)).origin;
      if (line !== "ready") continue;
      if (this.url.startsWith("http://127.0.0.1:")) return;
      throw new Error(`The console's address should be on loopback, and is "${this.url}"`);
    }
    throw new Error("colonnade serve ended before it was ready");
  }

  async stop(): Promise<void> {
    if (this.#process?.exitCode === null && this.#process.kill()) await once(this.#process, "exit");
    rmSync(this.#root, { recursive: true, force: true });
  }

  /** Runs a command on the served database, and returns what it prints. */
  run(words: string[], input = ""): string {
    return execFileSync("colonnade", words, {
      env: this.#environment,
      cwd: this.folder,
      input,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  sql(script: string): string {
    return this.run(["sql"], script);
  }

  /** Returns its path. */
  writeFile(name: string, contents: string | Buffer): string {
    const path = join(this.folder, name);
    writeFileSync(path, contents);
    return path;
  }
}
