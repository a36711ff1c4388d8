import { resolve } from "node:path";
import type { Arguments, Flag } from "../cli/arguments.ts";

/** How to reach a NATS server. The files are named by absolute paths. */
export interface Server {
  /** `nats://HOST:PORT` or `tls://HOST:PORT`, or those of one cluster with commas between them. */
  readonly url: string;
  readonly creds?: string;
  readonly tlsCa?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

const FILE_FLAGS = { creds: "creds", tlsCa: "tls-ca", tlsCert: "tls-cert", tlsKey: "tls-key" } as const;
const FILE_FIELDS = Object.keys(FILE_FLAGS) as (keyof typeof FILE_FLAGS)[];

export const SERVER_FLAGS: Record<string, Flag> = {
  "creds": { value: "FILE", help: "NATS credentials: a .creds file, an NKey seed, or a line USER:PASSWORD" },
  "tls-ca": { value: "FILE", help: "The certificate that signed the server's, if the system does not know it" },
  "tls-cert": { value: "FILE", help: "A client certificate, for a server that asks for one" },
  "tls-key": { value: "FILE", help: "That certificate's private key" },
};

/** The same server, with its files named from `folder`. */
export function resolveServer(given: Server | string, folder: string): Server {
  const server: Server = typeof given === "string" ? { url: given } : given;
  const files = FILE_FIELDS.flatMap((field) => (server[field] ? [[field, resolve(folder, server[field])]] : []));
  return { url: server.url, ...Object.fromEntries(files) };
}

export function serverFrom(args: Arguments, url: string): Server {
  return { url, ...Object.fromEntries(FILE_FIELDS.map((field) => [field, args.optional(FILE_FLAGS[field])])) };
}

/** The address without the password or token that it may hold, for showing and for the journal. */
export function publicUrl({ url }: Server): string {
  return url.replace(/(^|,)(\s*\w+:\/\/)?(?:(?!,\s*\w+:\/\/).)*@/gs, "$1$2");
}

/** The words that follow `--workers` on a command line. */
export function serverWords(server: Server): string[] {
  const files = FILE_FIELDS.flatMap((field) => (server[field] ? [`--${FILE_FLAGS[field]}`, server[field]] : []));
  return [publicUrl(server), ...files];
}
