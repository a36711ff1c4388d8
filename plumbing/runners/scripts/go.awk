# Turns `go test -json` back into what `go test` prints. `style` is json, verbose, folder (no package named) or packages.
style == "json" || !/^\{/ { print; fflush(); next }

{
  action = field("Action")
  package = field("Package")
  test = field("Test")
  text = field("Output")
  key = package SUBSEP test
}

action == "build-output" { printf "%s", text | "cat >&2"; close("cat >&2"); next }
action == "fail" && test == "" { has_failed = 1 }
style == "verbose" { printf "%s", text; fflush(); next }

action == "output" && test == "" { last[package] = text }
action == "output" && text ~ /^ *--- FAIL: / { sub(/^ */, "", text); heading[key] = text; next }
action == "output" && text !~ /^ *(=== [A-Z]+|--- (PASS|SKIP):) / { held[key] = held[key] text }
action != "pass" && action != "fail" && action != "skip" { next }

test != "" {
  if (action == "fail") report(package, test, heading[key] held[key])
  delete held[key]
  delete heading[key]
  next
}

{
  # A test that crashed never ended.
  for (each in held) if (each != key && index(each, key) == 1) { printf "%s", held[each]; delete held[each] }
  printf "%s", (action == "fail" || style == "folder" ? held[key] : last[package])
  delete held[key]
  fflush()
}

END { if (has_failed && style == "packages") print "FAIL" }

function report(package, test, text) {
  if (!sub(/\/[^\/]*$/, "", test)) { printf "%s", text; return }
  gsub(/\n/, "\n    ", text)
  held[package, test] = held[package, test] "    " substr(text, 1, length(text) - 4)
}
