import { withoutColours } from "../base/text.ts";
import type { FailureKind } from "./test-result.ts";

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "m");
}

const ASSERTION = anyOf(
  /\b(?:Assertion(?:Failed)?(?:Error|Exception)|ComparisonFailure|MultipleFailuresError|ERR_ASSERTION)\b/,
  /\b(?:ExpectationNotMetError|Minitest::Assertion|Failed asserting that|DID NOT RAISE)\b/,
  /^(?:E +)?assert /,
  /\bexpect\((?:received|jest\.fn\(\))\)/,
  /\b[Aa]ssertion (?:[`'].{0,500}[`'] )?failed/,
  /\btest did not panic as expected|\bpanic did not contain expected string/,
  /^\S+:\d+: Failure$/,
);

const LOAD = anyOf(
  // Python
  /\b(?:ImportError|ModuleNotFoundError|IndentationError|TabError|NameError)\b/,
  /\bSyntaxError\b(?!.{0,200}\bJSON\b)/,
  /\bAttributeError: (?!'NoneType').{0,500}(?:has no attribute|does not have the attribute)/,
  /\bgot an unexpected keyword argument\b|\btakes .{1,40} positional arguments? but \d+/,
  /\bfixture '\w+' not found/,
  // JavaScript and TypeScript
  /\bReferenceError: .{1,200} is not defined|\bis not a (?:function|constructor)\b/,
  /\bCannot find (?:module|package)\b|MODULE_NOT_FOUND\b|\bModule not found\b|\bERR_PACKAGE_PATH_NOT_EXPORTED\b/,
  /\bdoes not provide an export named\b|\bFailed to (?:resolve import|load url)\b|\bTransform failed\b/,
  /\berror TS\d+:|\bTS\d+ \[ERROR\]/,
  // Go, Rust, Java, C and C++
  /\[(?:build|setup) failed\]|^\S+\.go:\d+:\d+: /,
  /^error\[E\d+\]|^error: could not compile\b|\bCouldn't compile the test\b/,
  /\b(?:NoSuch(?:Method|Field)(?:Error|Exception)|NoClassDefFoundError|ClassNotFoundException)\b/,
  /\bcannot find symbol\b|\bCOMPILATION ERROR\b|\bCompilation failed\b/,
  /^\S+\.(?:java|[ch]|[ch]pp|cc|cxx):\d+(?::\d+)?: (?:fatal )?error\b|\bundefined (?:reference to|symbol)\b/,
  // Ruby, Perl, PHP and shells
  /\bLoadError\b|\buninitialized constant\b|\bundefined method \S+ for (?!nil)/,
  /\bCan't locate \S+ in @INC|\bUndefined subroutine\b|\bCall to undefined (?:function|method)\b/,
  /\bcommand not found\b|^\S+: (?:line )?\d+: .{1,200}: not found$|: [Ss]yntax error\b|\bcan't open file '/,
);

/** An exception's own line, as Python, JavaScript and Java print it. */
const EXCEPTION = /^(?:E +|Uncaught |Exception in thread "[^"\n]*" )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/m;

/** Python prints the exception that ended the program last, after source lines and any that it handled. */
function withoutTraceback(text: string): string {
  const start = text.lastIndexOf("Traceback (most recent call last):\n");
  return start < 0 ? text : text.slice(start).replace(/^Traceback.*\n(?: .*\n)*/, "");
}

/** What kind of failure an error's text describes, in any language. */
export function failureKindOf(message: string): FailureKind {
  const text = withoutTraceback(withoutColours(message));
  // Before the exception comes source code, and after it come values. Either can quote an error of another kind.
  const fromException = text.slice(Math.max(0, text.search(EXCEPTION)));
  return firstKindIn(fromException) ?? firstKindIn(text.slice(0, text.length - fromException.length), true) ?? "error";
}

function firstKindIn(text: string, mayBeSource: boolean = false): FailureKind | undefined {
  const load = text.search(LOAD);
  const assertion = mayBeSource ? -1 : text.search(ASSERTION);
  if (assertion >= 0 && (load < 0 || assertion <= load)) return "assertion";
  return load >= 0 ? "load" : undefined;
}
