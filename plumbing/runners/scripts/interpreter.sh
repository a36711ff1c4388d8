#!/bin/sh
# Puts gil's plug-ins back after a command such as `PYTHONPATH=src pytest` or `NODE_OPTIONS=--no-warnings jest`.
. "${0%/*}/../wrapper.sh"

# Python imports the first sitecustomize on its path. gil's goes on to import the project's.
gil_without "${PYTHONPATH-}" "$gil_folder/python"
export PYTHONPATH="$gil_folder/python${gil_rest:+:$gil_rest}"

gil_drop_preload
case " $* ${NODE_OPTIONS-} " in
  # Node's permission model would refuse to read the plug-in.
  *" --permission "* | *" --experimental-permission "*) ;;
  *) export NODE_OPTIONS="$gil_preload${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
gil_pass "$@"
