# What every wrapper shares. gil puts the values of gil_folder, gil_root, gil_preload and gil_java_home above this line.
# Every name starts with gil_, since assigning to a variable that the caller exported would change it for the command.

gil_command=${0##*/}
gil_only=$gil_folder/only

# gil_without LIST ENTRY: sets gil_rest to the colon-separated list without the entry.
gil_without() {
  gil_rest=:$1:
  while :; do
    case $gil_rest in
      *":$2:"*) gil_rest=${gil_rest%%":$2:"*}:${gil_rest#*":$2:"} ;;
      *) break ;;
    esac
  done
  gil_rest=${gil_rest#:}
  gil_rest=${gil_rest%:}
}

gil_drop_preload() {
  case ${NODE_OPTIONS-} in
    "$gil_preload") unset NODE_OPTIONS ;;
    *"$gil_preload "*) NODE_OPTIONS=${NODE_OPTIONS%%"$gil_preload "*}${NODE_OPTIONS#*"$gil_preload "} ;;
    *" $gil_preload") NODE_OPTIONS=${NODE_OPTIONS%" $gil_preload"} ;;
  esac
}

# Takes gil's variables away. After this, "$gil_command" is the real command.
gil_leave() {
  gil_without "$PATH" "$gil_folder/bin"
  PATH=$gil_rest
  gil_without "${PYTHONPATH-}" "$gil_folder/python"
  if [ -n "$gil_rest" ]; then PYTHONPATH=$gil_rest; else unset PYTHONPATH; fi
  gil_drop_preload
  [ "${JAVA_HOME-}" != "$gil_folder/jdk" ] || JAVA_HOME=$gil_java_home
  unset GIL_WRAPPED
}

# Becomes the real command, and keeps gil's variables for whatever that starts.
gil_pass() {
  gil_without "$PATH" "$gil_folder/bin"
  # A version manager's shim can look along PATH for the system's command, and so come back here.
  [ "${GIL_WRAPPED-}" != "$$ $gil_command" ] || PATH=$gil_rest
  export GIL_WRAPPED="$$ $gil_command"
  gil_real=$(PATH=$gil_rest command -v "$gil_command") || PATH=$gil_rest
  exec "${gil_real:-$gil_command}" "$@"
}

# gil_begin RUNNER: makes the folder $gil_run for this start of the runner.
gil_begin() {
  gil_leave
  gil_count=1
  until gil_run=$gil_folder/runs/$1.$gil_count && [ ! -e "$gil_run" ] && mkdir "$gil_run" 2>/dev/null; do
    [ -e "$gil_run" ] || exit 125
    gil_count=$((gil_count + 1))
  done
  pwd -P >"$gil_run/folder"
}

# Runs a command at the head of a pipeline, and keeps its exit status.
gil_record() {
  "$@"
  echo $? >"$gil_run/status"
}

gil_exit() {
  read -r gil_status <"$gil_run/status"
  exit "${gil_status:-1}"
}

# Runs a command, and keeps a copy of each of its streams.
gil_tee() {
  { gil_record "$@" 2>&1 >&3 3>&- 4>&- | tee "$gil_run/stderr" >&4; } 4>&2 3>&1 | tee "$gil_run/stdout"
}

# gil_selected FILE: whether only some tests are to run, and that file in only/ says something. Sets gil_selection.
gil_selected() {
  [ -s "$gil_only/$1" ] && gil_selection=$(cat "$gil_only/$1")
}

# gil_has_none FILE: whether only some tests are to run, and this runner has none of them.
gil_has_none() {
  [ -d "$gil_only" ] && [ ! -e "$gil_only/$1" ]
}

# gil_awk SCRIPT ARGUMENT...: filters a stream as it arrives. mawk would otherwise wait for a whole block.
gil_awk() {
  gil_script=$gil_folder/$1
  shift
  case $(awk -W version 2>&1 </dev/null) in mawk*) set -- -W interactive "$@" ;; esac
  awk "$@" -f "$gil_folder/json.awk" -f "$gil_script"
}

# gil_copy_if_written FILE: takes the report that the command asked for itself, unless it is from before this run.
gil_copy_if_written() {
  [ -f "$1" ] && [ "$1" -nt "$gil_run/folder" ] && cp "$1" "$gil_run/report.xml"
}
