import { project } from "./project.ts";

/** Go's own build cache, with the standard library in it. A sandbox throws its writes away, and would compile that each time. */
export async function warmGoCache(): Promise<string> {
  using sample = project({
    "go.mod": "module example.com/warm\ngo 1.19\n",
    "warm_test.go": 'package warm\nimport "testing"\nfunc TestWarm(t *testing.T) {}\n',
  });
  const env = Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => /^(HOME|GOCACHE)$/.test(name)));
  return await sample.sh("go test . >&2 && go env GOCACHE", { env });
}
