// `npm run types` makes these from the server's OpenAPI descriptions.
export type * from "../../generated/api";

export type Language = "sql" | "hql";
