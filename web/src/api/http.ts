import { cache } from "./cache";
import type { Error as ErrorDetail } from "./types";

/** The server counts the log-in cookie only beside this header, which no other site can send. */
export const SCRIPT_HEADER = ["X-Requested-With", "fetch"] as const;

export const UNREACHABLE = "The server does not answer. Check that colonnade serve is running.";

export class ApiError extends Error {
  constructor(readonly detail: ErrorDetail) {
    super(detail.message);
  }
}

/** A template tag that keeps each value within one segment of a path. */
export function path(pieces: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(pieces, ...values.map(encodeURIComponent));
}

/** The error that a refused request stands for. */
export function refusal(status: number, contentType: string | null, body: string): Error {
  if (status === 401) void cache.invalidateQueries({ queryKey: ["identity"] });
  if (!contentType?.startsWith("application/json"))
    return new Error(body || `HTTP status ${status}`);
  // Splout's endpoints give only a text.
  const { error } = JSON.parse(body) as { error: ErrorDetail | string };
  return typeof error === "string" ? new Error(error) : new ApiError(error);
}

type Method = "GET" | "POST" | "PUT" | "DELETE";

export interface SendOptions extends Pick<RequestInit, "signal" | "keepalive"> {
  body?: object;
}

/** Resolves once the server has accepted the request. `route` is under /api. */
export async function send(
  method: Method,
  route: string,
  { body, ...init }: SendOptions = {},
): Promise<Response> {
  const response = await fetch(`/api${route}`, {
    ...init,
    method,
    headers: [[...SCRIPT_HEADER], ["Content-Type", "application/json"]],
    body: body && JSON.stringify(body),
  }).catch((cause: unknown) => {
    throw init.signal?.aborted ? cause : new Error(UNREACHABLE, { cause });
  });
  if (response.ok) return response;
  throw refusal(response.status, response.headers.get("Content-Type"), await response.text());
}

/** For /api/v1, which sends as text whatever a JavaScript number could not hold. */
export async function call<T>(method: Method, route: string, options?: SendOptions): Promise<T> {
  return (await (await send(method, route, options)).json()) as T;
}
