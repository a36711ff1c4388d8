/** An agent's shell tool has no terminal. That, and no more, is what tells it from a person. */
export function isInteractive(): boolean {
  return Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
}
