#!/bin/sh
# Runs `go test` with -json, and prints what it would have printed without.
. "${0%/*}/../wrapper.sh"

case $1:$2:$3 in
  -C:*:test) cd "$2" && shift 2 ;;
  test:-C:*) cd "$3" && shift 3 && set -- test "$@" ;;
esac
[ "$1" = test ] || gil_pass "$@"
case " $* " in *" -c "* | *" -n "* | *" -h "* | *" -help "* | *" -list"[\ =]* | *" -fuzz"[\ =]*) gil_pass "$@" ;; esac
gil_has_none go.folders && exit 0
shift
gil_begin go

# Go's own rule: the first run of words that are neither flags nor their values names the packages.
gil_packages= gil_tags= gil_state=before gil_previous=
for gil_word; do
  shift
  gil_is_package=
  case $gil_state:${gil_previous#-} in
    after:*) ;;
    *:tags | *:-tags) gil_tags=-tags=$gil_word ;;
    *:run | *:skip | *:count | *:timeout | *:parallel | *:p | *:cpu | *:bench | *:benchtime | *:shuffle | *:vet | *:exec | *:o | \
      *:mod | *:modfile | *:overlay | *:cover[mp]* | *:*profile | *:*profilerate | *:trace | *:outputdir | *:*flags | \
      *:toolexec | *:pgo | *:buildmode | *:compiler | *:pkgdir) ;;
    *)
      case $gil_state:$gil_word in
        *:-args | *:*.go | within:-*) gil_state=after ;;
        *:-*) ;;
        *) gil_state=within gil_is_package=1 gil_packages="$gil_packages $gil_word" ;;
      esac
      ;;
  esac
  case $gil_word in -tags=* | --tags=*) gil_tags=$gil_word ;; esac
  case $gil_word in -*=*) gil_previous= ;; -*) gil_previous=$gil_word ;; *) gil_previous= ;; esac
  [ "$gil_is_package" ] && [ -d "$gil_only" ] || set -- "$@" "$gil_word"
done

case " $* $GOFLAGS " in
  *" -json "* | *" --json "* | *" -json=true "*) gil_style=json ;;
  *" -v "* | *" --v "* | *" -v=true "* | *" -test.v "* | *" -bench"[\ =]*) gil_style=verbose ;;
  *) if [ "$gil_packages" ]; then gil_style=packages; else gil_style=folder; fi ;;
esac
case " $* $GOFLAGS " in *" -failfast "*) : >"$gil_run/fail-fast" ;; esac

if [ -d "$gil_only" ]; then
  set -f
  gil_packages=$(
    go list -e ${gil_tags:+"$gil_tags"} -f '{{.ImportPath}} {{.Dir}}' $gil_packages |
      while read -r gil_package gil_path; do
        if grep -qFx -e "$gil_path" "$gil_only/go.folders"; then echo "$gil_package"; fi
      done
  )
  [ "$gil_packages" ] || { rm -r "$gil_run"; exit 0; }
  set -- $gil_packages "$@"
  # The command's own -run comes later, and so wins.
  gil_selected go.pattern && set -- "-run=$gil_selection" "$@"
fi

gil_tee go test -json "$@" | gil_awk go.awk -v "style=$gil_style"
gil_exit
