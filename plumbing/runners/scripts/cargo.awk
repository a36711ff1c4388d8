# Parts Cargo's two streams again, and turns its JSON messages back into the compiler's own text.
function warn(text) { printf "%s", text | "cat >&2"; close("cat >&2") }

!keeps_json && /^\{"reason":"/ { if (/^\{"reason":"compiler-message"/) warn(field("rendered")); next }
{ plain = $0; gsub(/\033\[[0-9;]*m/, "", plain) }
plain ~ /^running [0-9]+ tests?$/ { is_testing = 1 }
plain ~ /^ +(Running|Doc-tests) / || plain ~ /^error: (test|doctest|[0-9]+ targets?) failed/ { is_testing = 0 }
!is_testing && plain != "" { if (!is_quiet || plain !~ /^ +[A-Z][a-z-]+ /) warn($0 "\n"); next }
{ print; fflush() }
