import createClient from "openapi-fetch";

import { isAttended } from "../shell/attention";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const isMissing = (error: unknown) => error instanceof ApiError && error.status === 404;

export function csrfHeaders(): Record<string, string> {
  return { "X-CSRFToken": /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "" };
}

export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    for (const header of Object.entries(csrfHeaders())) request.headers.set(...header);
    if (!isAttended()) request.headers.set("Viscera-Idle", "1");
  },
  onError: () => new ApiError("The server cannot be reached. Check the connection.", 0),
});

/** The body of a successful call. Anything else throws an `ApiError` that a person can read. */
export async function body<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>) {
  const { data, error, response } = await call;
  if (!response.ok) throw new ApiError(describe(error, response.status), response.status);
  return data as T;
}

export function describe(error: unknown, status: number): string {
  if (!error || typeof error !== "object") return `The server answered with error ${status}.`;
  return Object.entries(error)
    .map(([field, text]) =>
      ["detail", "non_field_errors"].includes(field)
        ? String(text)
        : `${field.replaceAll("_", " ")}: ${String(text)}`,
    )
    .join(" ");
}

export const byId = (id: string) => ({ params: { path: { id } } });

export function socketUrl(path: string): string {
  return `${location.origin.replace(/^http/, "ws")}${path}`;
}
