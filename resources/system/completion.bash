# Bash completion for fovea. Commands, ops and flags come from the program's own help, so they cannot fall behind.
_fovea() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} commands ops topic=() choices=
  commands=$("$program" --help 2>/dev/null | sed -n '/^Commands/,$s/^  \([a-z]*\) .*/\1/p')
  [[ $word == = ]] && word=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  ((COMP_CWORD > 1)) && grep -qxF -- "$command" <<<"$commands" && topic=("$command")
  ops=$("$program" ops 2>/dev/null | cut -d' ' -f1)
  local at op_at=2
  for ((at = 3; at < COMP_CWORD; at++)); do [[ ${COMP_WORDS[at]} == then ]] && op_at=$((at + 1)); done
  ((COMP_CWORD > op_at)) && grep -qxF -- "${COMP_WORDS[op_at]}" <<<"$ops" && topic+=("${COMP_WORDS[op_at]}")

  if [[ $previous == --backend ]]; then
    choices=$("$program" backends 2>/dev/null | cut -d' ' -f1)
  elif [[ $word == -* ]]; then
    choices=$("$program" "${topic[@]}" --help 2>/dev/null | sed -n 's/^  \(-.,\)\?\(--[a-z0-9-]*\).*/\2/p')
    ((COMP_CWORD == 1)) && choices+=" --version"
  elif ((COMP_CWORD == 1)); then
    choices=$commands
  elif [[ $previous == --op ]] || [[ $COMP_CWORD == "$op_at" && $command =~ ^(run|shape|explain|code|bench|cases|gradcheck|ops)$ ]]; then
    choices=$ops
  elif [[ $previous == --* ]]; then
    # The help of a choice ends with "Takes a, b or c."
    choices=$("$program" "${topic[@]}" --help 2>/dev/null | tr -s '\n ' ' ' | sed 's/ --/\n--/g' |
      sed -nE "s/^$previous .*Takes ((\w+, )*\w+) or (\w+)\..*/\1 \3/p" | tr -d ,)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
# File names are offered wherever nothing else fits.
complete -o default -F _fovea fovea
