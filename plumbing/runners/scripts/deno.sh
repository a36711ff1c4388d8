#!/bin/sh
# Has `deno test` write JUnit XML too, and keeps what it prints: a file that does not load is not in the XML.
. "${0%/*}/../wrapper.sh"
# Deno also reads NODE_OPTIONS.
gil_drop_preload

if [ "$1" = task ]; then
  gil_quiet=
  case $2 in -q | --quiet) gil_quiet=$2 && shift 2 && set -- task "$@" ;; esac
  gil_line=$(gil_leave && deno run --quiet --no-config --allow-read "$gil_folder/deno-task.js" "$2" 2>/dev/null)
  shift
  [ -z "$gil_line" ] || { shift && set -- --eval "$gil_line" "$@"; }
  gil_pass task $gil_quiet "$@"
fi
[ "$1" = test ] || gil_pass "$@"
case " $* " in *" --no-run "* | *" --help "* | *" -h "* | *" --watch"*) gil_pass "$@" ;; esac
gil_has_none deno.files && exit 0
shift
gil_begin deno

gil_report= gil_paths= gil_previous= gil_is_script_argument=
for gil_word; do
  shift
  case $gil_is_script_argument:$gil_previous:$gil_word in
    1:*) ;;
    *:--) gil_is_script_argument=1 ;;
    :--junit-path:*) gil_report=$gil_word ;;
    *:--junit-path=*) gil_report=${gil_word#*=} ;;
    *:--fail-fast*) : >"$gil_run/fail-fast" ;;
    :--filter:* | :-c:* | :--config:* | :--import-map:* | :--reporter:* | :--seed:* | :--location:* | :--cert:* | \
      :--ext:* | :--preload:* | :--import:* | :--require:* | :-L:* | :--log-level:* | :--conditions:* | :"$gil_previous":-*) ;;
    *) [ -d "$gil_only" ] && gil_paths="$gil_paths$gil_word
" && gil_previous= && continue ;;
  esac
  gil_previous=$gil_word
  set -- "$@" "$gil_word"
done

# gil_is_named FILE: whether the command's own paths and patterns take it in.
gil_is_named() {
  printf '%s' "${gil_paths:-.
}" | while IFS= read -r gil_path; do
    gil_path=${gil_path#./}
    case $gil_path in /*) ;; . | "") gil_path=$(pwd -P) ;; ../*) gil_path=$gil_root ;; *) gil_path=$(pwd -P)/$gil_path ;; esac
    gil_pattern=$(printf '%s\n' "$gil_path" | sed 's,\*\*/,*,g; s,{[^}]*},*,g')
    case $1 in "$gil_path" | "${gil_path%/}"/* | $gil_pattern) echo yes ;; esac
  done | grep -q yes
}

if [ -d "$gil_only" ]; then
  gil_count=$#
  while IFS= read -r gil_file; do
    [ -e "$gil_file" ] && gil_is_named "$gil_file" && set -- "$gil_file" "$@"
  done <"$gil_only/deno.files"
  [ $# != "$gil_count" ] || { rm -r "$gil_run"; exit 0; }
  case " $* " in *" --filter"*) ;; *) gil_selected deno.pattern && set -- "--filter=/$gil_selection/" "$@" ;; esac
fi

[ "$gil_report" ] || set -- "--junit-path=$gil_run/report.xml" "$@"
gil_tee deno test "$@"
[ -z "$gil_report" ] || gil_copy_if_written "$gil_report"
gil_exit
