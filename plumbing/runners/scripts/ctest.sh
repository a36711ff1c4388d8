#!/bin/sh
# Has CTest write JUnit XML too, which it can from version 3.21.
. "${0%/*}/../wrapper.sh"

case " $* " in
  *" -N "* | *" --show-only"* | *" --version "* | *" --help"* | *" -S "* | *" --build-and-test "* | *" --print-labels "* | \
    *" --list-presets"*) gil_pass "$@" ;;
esac
gil_has_none ctest.pattern && exit 0
(gil_leave && ctest --help) | grep -q -e --output-junit || gil_pass "$@"
gil_begin ctest

gil_report= gil_build=. gil_previous=
for gil_word; do
  case $gil_previous in --output-junit) gil_report=$gil_word ;; --test-dir) gil_build=$gil_word ;; esac
  [ "$gil_word" != --stop-on-failure ] || : >"$gil_run/fail-fast"
  gil_previous=$gil_word
done
# The command's own -R comes later, and so wins.
gil_selected ctest.pattern && set -- -R "$gil_selection" "$@" --no-tests=ignore

[ "$gil_report" ] || set -- "$@" --output-junit "$gil_run/report.xml"
gil_tee ctest "$@"
[ -z "$gil_report" ] || (cd "$gil_build" && gil_copy_if_written "$gil_report")
gil_exit
