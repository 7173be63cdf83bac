# shellcheck shell=bash
# Bash completion for warpcheck. Commands and options are read from --help, so they cannot go stale.
_warpcheck() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    choices=$("$program" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
  elif [[ $word == -* ]]; then
    ((COMP_CWORD > 1)) || command=--help
    choices=$("$program" "$command" --help | grep -E '^  -' | grep -oE -- '--[a-z][a-z-]*' | sort -u)
  elif [[ $previous != -* && $command =~ ^(run|build|history|show|blame|triage|repro)$ ]]; then
    choices=$("$program" list | sed 's/\[.*//' | sort -u)
  fi 2>/dev/null
  # Not `compgen -W`, which would expand what a case's name holds.
  local choice
  COMPREPLY=()
  while read -r choice; do
    [[ -z $choice || $choice != "$word"* ]] || COMPREPLY+=("$(printf %q "$choice")")
  done <<<"$choices"
}
complete -o default -F _warpcheck warpcheck
