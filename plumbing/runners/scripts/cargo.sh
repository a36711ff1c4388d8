#!/bin/sh
# Runs `cargo test` to the end, and keeps both streams in one log: only their order says which target a test is in.
. "${0%/*}/../wrapper.sh"

gil_subcommand=
for gil_word; do
  case $gil_word in +* | -*) ;; *) gil_subcommand=$gil_word && break ;; esac
done
case $gil_subcommand in test | t) ;; *) gil_pass "$@" ;; esac
case " $* " in *" --no-run "* | *" --list "* | *" --help "* | *" -h "*) gil_pass "$@" ;; esac
gil_has_none cargo.targets && exit 0

# Quiet output names no test, so it is left to the filter to be quiet.
gil_quiet=0 gil_json=0 gil_has_targets= gil_has_dashes= gil_added="--no-fail-fast --message-format=json"
case " $* " in *" --no-fail-fast "*) gil_added=${gil_added#* } ;; esac
case " $* " in *" --message-format"[\ =]json*) gil_json=1 ;; esac
case " $* " in *" --message-format"*) gil_added=${gil_added%--message-format=json} ;; esac
for gil_word; do
  shift
  case $gil_word in
    -q | --quiet | --format=terse) gil_quiet=1 && continue ;;
    terse) [ "$gil_previous" != --format ] || gil_word=pretty ;;
    --exact) [ -s "$gil_only/cargo.names" ] && continue ;;
    --lib | --bin* | --test | --test=* | --tests | --example* | --bench* | --all-targets | --doc) gil_has_targets=1 ;;
    --) gil_has_dashes=1 ;;
  esac
  gil_previous=$gil_word
  set -- "$@" "$gil_word"
done
set -f
gil_selected cargo.names && if [ "$gil_has_dashes" ]; then set -- "$@" --exact $gil_selection; else set -- "$@" -- --exact $gil_selection; fi

# gil_cargo TARGET ARGUMENT...
gil_cargo() {
  gil_target=$1 gil_is_placed=
  shift
  for gil_word; do
    shift
    set -- "$@" "$gil_word"
    [ -z "$gil_is_placed" ] && [ "$gil_word" = "$gil_subcommand" ] && gil_is_placed=1 && set -- "$@" $gil_added $gil_target
  done
  gil_begin cargo
  CARGO_TERM_QUIET=false gil_record cargo "$@" 2>&1 | tee "$gil_run/log" |
    gil_awk cargo.awk -v "is_quiet=$gil_quiet" -v "keeps_json=$gil_json"
}

if [ "$gil_has_targets" ] || ! gil_selected cargo.targets; then
  gil_cargo "" "$@"
  gil_exit
fi

# One target at a time, since Cargo runs none if any does not compile.
gil_worst=0
for gil_each in $gil_selection; do
  gil_cargo "$gil_each" "$@"
  read -r gil_status <"$gil_run/status"
  if grep -Eq 'error.*no ([a-z]+ target named|library targets found)' "$gil_run/log"; then rm -r "$gil_run"
  elif [ "$gil_status" != 0 ]; then gil_worst=${gil_status:-1}
  fi
done
exit "$gil_worst"
