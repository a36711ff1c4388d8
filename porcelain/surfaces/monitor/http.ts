import * as v from "valibot";
import { encode } from "../../../plumbing/base/text.ts";

const LARGEST_BODY = 1 << 20;

const ALWAYS = {
  "cache-control": "no-store",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
};

export type Handler = (request: Request, url: URL) => Promise<Response> | Response;

export function bare(status: number, headers?: Record<string, string>): Response {
  return new Response(null, { status, headers: { ...ALWAYS, ...headers } });
}

export function json(value: unknown, status: number = 200): Response {
  return Response.json(value, { status, headers: ALWAYS });
}

/** An answer that takes a while. The signal tells if the page has gone meanwhile. */
export function jsonLater(find: (signal: AbortSignal) => Promise<unknown>): Response {
  const gone = new AbortController();
  const body = new ReadableStream<Uint8Array>({
    async start(stream): Promise<void> {
      const value = await find(gone.signal);
      if (gone.signal.aborted) return;
      stream.enqueue(encode(JSON.stringify(value)));
      stream.close();
    },
    cancel: () => gone.abort(),
  });
  return new Response(body, { headers: { ...ALWAYS, "content-type": "application/json" } });
}

export function html(page: string, policy: string): Response {
  const own = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `${policy}; frame-ancestors 'none'`,
  };
  return new Response(page, { headers: { ...ALWAYS, ...own } });
}

/** Undefined for a body that is too large, is not JSON, or does not fit the schema. */
export async function bodyOf<Schema extends v.GenericSchema>(
  request: Request,
  schema: Schema,
): Promise<v.InferOutput<Schema> | undefined> {
  if (!(Number(request.headers.get("content-length") ?? NaN) <= LARGEST_BODY)) return undefined;
  const parsed = v.safeParse(schema, await request.json().catch(() => undefined));
  return parsed.success ? parsed.output : undefined;
}

/**
 * Serves routes such as `GET /path` on a random port of 127.0.0.1. A foreign Host is another site whose name was pointed
 * here, and a foreign Origin another site's script. They get what an unknown path gets, which tells nothing.
 */
export function listen(routes: ReadonlyMap<string, Handler>): { origin: string; server: Deno.HttpServer } {
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen: () => {}, onError: () => bare(500) },
    (request) => {
      const { method, headers } = request;
      const from = headers.get("origin") ?? (method === "GET" ? origin : null);
      if (headers.get("host") !== host || from !== origin) return bare(404);
      const url = new URL(request.url);
      return routes.get(`${method} ${url.pathname}`)?.(request, url) ?? bare(404);
    },
  );
  const host: string = `127.0.0.1:${server.addr.port}`;
  const origin: string = `http://${host}`;
  return { origin, server };
}
