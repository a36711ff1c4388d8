#!/bin/sh
# Stands before make, ninja and cmake. The `test` target that CMake generates calls CTest by its full path, which would
# pass by gil's wrapper. So where that is all that a command would do, this calls the wrapper instead.
. "${0%/*}/../wrapper.sh"

# CMake remembers where it found programs, and must not remember gil's wrappers.
[ "$gil_command" = cmake ] && [ "$1" != --build ] && [ "$1" != --workflow ] && gil_leave && exec cmake "$@"
# So that $(MAKE) comes back here.
[ "$gil_command" = make ] && [ -e CMakeLists.txt ] && export MAKE="${MAKE:-make}"

gil_build=. gil_targets= gil_previous= gil_arguments=${ARGS-}
for gil_word; do
  case $gil_previous:$gil_word in
    -C:* | --build:*) gil_build=$gil_word ;;
    --config:* | -j:[0-9]* | --parallel:[0-9]*) ;;
    *:ARGS=*) gil_arguments=${gil_word#ARGS=} ;;
    *:-C | *:--build | *:--target | *:-t | *:--config | *:-j* | *:--parallel | *:-s | *:--no-print-directory) ;;
    *) gil_targets=$gil_targets$gil_word ;;
  esac
  gil_previous=$gil_word
done
[ "$gil_targets" = test ] && [ -e "$gil_build/CTestTestfile.cmake" ] && [ -e "$gil_folder/bin/ctest" ] || gil_pass "$@"

gil_rules=$gil_build/Makefile gil_failure=2
[ -e "$gil_build/build.ninja" ] && gil_rules=$gil_build/build.ninja gil_failure=1 gil_arguments=
grep -Eq '/ctest( --force-new-ctest-process)?( \$\(ARGS\))?$' "$gil_rules" || gil_pass "$@"
grep -Eq '^(test:|build .*test\.util:).* all' "$gil_rules" && gil_pass "$@"
cd "$gil_build" && eval '"$gil_folder/bin/ctest"' "$gil_arguments" || exit "$gil_failure"
