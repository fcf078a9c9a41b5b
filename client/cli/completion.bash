# shellcheck shell=bash
# Completion for tablegc and tablegcd. It reads their --help, so it needs no list of its own.

_tablegc_commands() {
  "$@" --help 2>/dev/null | sed -nE '/^Examples:/q; s/^  ([a-z][a-z-]*)(  .*)?$/\1/p'
}

_tablegc_options() {
  "$@" --help 2>/dev/null | sed -nE 's/^ +(-[a-z], *)?(--[a-z][a-z-]*).*/\2/p'
}

_tablegc() {
  local command=("$1") word choices
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if _tablegc_commands "${command[@]}" | grep -qxF -- "$word"; then command+=("$word"); fi
  done
  if [[ $2 == -* ]]; then
    choices=$({ _tablegc_options "${command[@]}" && _tablegc_options "$1"; } | sort -u)
  else
    choices=$(_tablegc_commands "${command[@]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$2")
}

complete -o default -F _tablegc tablegc tablegcd
