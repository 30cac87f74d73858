import { ApiError, call, path, send } from "../api/http";
import type { Session } from "../api/types";

/** The server's session for one tab, which keeps its settings and temporary tables. */
export class TabSession {
  #id: string | undefined;

  /** Opens it on first use. */
  async id(): Promise<string> {
    this.#id ??= (await call<Session>("POST", "/v1/sessions")).id;
    return this.#id;
  }

  /** If `error` says that the session has expired, the next use opens another. */
  forgetIfExpired(error: unknown): boolean {
    const expired =
      error instanceof ApiError &&
      error.detail.code === "not_found" &&
      error.message.startsWith("There is no such session");
    if (expired) this.#id = undefined;
    return expired;
  }

  readonly close = (): void => {
    if (this.#id === undefined) return;
    // If this fails, the session expires in time.
    send("DELETE", path`/v1/sessions/${this.#id}`, { keepalive: true }).catch(() => undefined);
    this.#id = undefined;
  };
}
