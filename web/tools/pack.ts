// Joins what Vite built into one file for the program to embed. src/console/pack.h describes it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { gzipSync } from "node:zlib";

const CONTENT_TYPES: Partial<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const paths = ["index.html", ...readdirSync("dist/assets").map((name) => `assets/${name}`)];
const parts = paths.sort().flatMap((path) => {
  const type = CONTENT_TYPES[extname(path)];
  if (!type) throw new Error(`${path} has no content type. Add one to tools/pack.ts.`);
  const plain = readFileSync(`dist/${path}`);
  const packed = gzipSync(plain, { level: 9 });
  return [Buffer.from(`${path}\t${type}\t${plain.length}\t${packed.length}\n`), packed];
});
writeFileSync("dist/console.pack", Buffer.concat(parts));
