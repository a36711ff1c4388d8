import type { ChatRequest, ChatResponse } from "ollama";

const MODELS = ["gemma4:26b", "scripted:latest"];

export interface TestServer extends Disposable {
  readonly url: string;
}

/** A chat request, with the text of all its messages as `prompt`. */
export type ModelRequest = ChatRequest & { readonly prompt: string };

/** A text to send as it is, a Response, or a value to send as JSON. */
type Reply = string | Response | object | undefined;
export type Replier = (request: ModelRequest) => Reply | Promise<Reply>;
export type Script = readonly (Reply | Replier)[] | Replier;

export interface ScriptedOllama extends TestServer {
  readonly requests: readonly ModelRequest[];
}

function streamed(...parts: object[]): Response {
  const body = parts.map((part) => `${JSON.stringify(part)}\n`).join("");
  return new Response(body, { headers: { "content-type": "application/x-ndjson" } });
}

/** A reply as Ollama streams it. `last` overrides fields of the closing part. */
export function chatReply(text: string, last: Partial<ChatResponse> = {}): Response {
  const part = (content: string) => ({ message: { role: "assistant", content }, done: false });
  const end = { ...part(""), done: true, done_reason: "stop", eval_count: 10, ...last };
  return streamed(part(text.slice(0, 5)), part(text.slice(5)), end);
}

export function failsMidStream(error: string): Response {
  return streamed({ message: { role: "assistant", content: "{" }, done: false }, { error });
}

/** How Ollama ends a reply that has repeated a token thirty times. */
export function endsUnfinished(): Response {
  return streamed({ message: { role: "assistant", content: "{" }, done: false });
}

export function fails(status: number, error: string): Response {
  return Response.json({ error }, { status });
}

/** A reply that starts, and never ends. */
export function stalls(): Response {
  const start = (controller: ReadableStreamDefaultController) =>
    controller.enqueue(new TextEncoder().encode('{"done":false}\n'));
  return new Response(new ReadableStream({ start }), { headers: { "content-type": "application/x-ndjson" } });
}

/** A server on a port of its own, which gives `handle` each request with its parsed body. */
export function serve<Body>(
  handle: (request: Request, body: Body | undefined) => Response | Promise<Response>,
): TestServer {
  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen: () => {} };
  const server = Deno.serve(options, async (request) => handle(request, await request.json().catch(() => undefined)));
  server.unref();
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.dispose]: () => stop.abort() };
}

/** Speaks Ollama's protocol, and scripts the model. */
export function scriptedOllama(
  script: Script,
  { contextLength = 262_144, family = "llama", version = "0.24.0" } = {},
): ScriptedOllama {
  const requests: ModelRequest[] = [];

  async function chat(body: ChatRequest): Promise<Response> {
    const prompt = body.messages!.map(({ content }) => content).join("\n");
    const request = { ...body, prompt };
    const step = Array.isArray(script) ? script[requests.length] : script;
    requests.push(request);
    const reply = typeof step === "function" ? await step(request) : step;
    if (reply === undefined) return fails(500, `the script has no reply to call ${requests.length}`);
    if (reply instanceof Response) return reply;
    const text = typeof reply === "string" ? reply : JSON.stringify(reply);
    return chatReply(text, { prompt_eval_count: Math.ceil(prompt.length / 3.5) });
  }

  const server = serve<ChatRequest>(({ url }, body) => {
    if (url.endsWith("/api/tags")) return Response.json({ models: MODELS.map((name) => ({ name })) });
    if (url.endsWith("/api/version")) return Response.json({ version });
    const isKnown = body && [body.model, `${body.model}:latest`].some((name) => MODELS.includes(name));
    if (!isKnown) return fails(404, `model '${body?.model}' not found`);
    return url.endsWith("/api/show")
      ? Response.json({ details: { family }, model_info: { "llama.context_length": contextLength } })
      : chat(body);
  });
  return { ...server, requests };
}

/** The address of a port that was just given up, at which nothing listens. */
export function deadAddress(): string {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return `http://127.0.0.1:${listener.addr.port}`;
}
