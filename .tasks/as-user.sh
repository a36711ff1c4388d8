#!/bin/sh
# Runs tests without root's powers, on a copy of the built checkout. Usage: as-user.sh [TEST_FILE...]
set -eu
[ $# -gt 0 ] || set -- tests/
[ "$(id -u)" = 0 ] || exec deno test -A --no-check --parallel "$@"

# The checkout, Deno and its packages may all be in root's home, which nobody else can enter.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
deno=$home/gil/node_modules/@deno/linux
mkdir -p "$deno" "$home/.cache/deno"
tar --exclude=./node_modules --exclude=./dist/gil -cf - . | tar -xf - -C "$home/gil"
cp "$(deno eval 'console.log(Deno.execPath())')" "$deno/deno"
cp -a "$(deno info --json | sed -n 's/.*"npmCache": "\(.*\)".*/\1/p')" "$home/.cache/deno/npm"
chown -R nobody: "$home"

path=$deno
for folder in $(echo "$PATH" | tr : ' '); do
  case $folder in "$HOME"/*) ;; *) path=$path:$folder ;; esac
done
cd "$home/gil"
setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
  env -u DENO_DIR -u PYENV_ROOT -u RUSTUP_HOME -u CARGO_HOME -u XDG_CACHE_HOME HOME="$home" PATH="$path" \
  deno test -A --no-check --cached-only --parallel "$@"
