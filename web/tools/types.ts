// Makes the API's types from the server's OpenAPI descriptions, so that tsc notices any change.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import generate, { astToString, type OpenAPI3 } from "openapi-typescript";

const DESCRIPTIONS = ["../src/http_api/openapi.json", "../src/tablespace/rest/openapi.json"];

const parts = DESCRIPTIONS.map((path) => JSON.parse(readFileSync(path, "utf8")) as OpenAPI3);
const schemas = Object.fromEntries(
  parts.flatMap(({ components }) => Object.entries(components?.schemas ?? {})),
);
const types = await generate(
  { openapi: "3.1.0", info: { title: "Colonnade", version: "1" }, components: { schemas } },
  { rootTypes: true, rootTypesNoSchemaPrefix: true },
);
mkdirSync("generated", { recursive: true });
writeFileSync("generated/api.ts", astToString(types));
