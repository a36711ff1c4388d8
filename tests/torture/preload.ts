/** gil finds `renameat2` by opening libc itself, which passes a preloaded library by. This makes it open that library. */
const { dlopen } = Deno;
Deno.dlopen = (name, symbols) => dlopen(name === "libc.so.6" ? Deno.env.get("LD_PRELOAD") : name, symbols);
