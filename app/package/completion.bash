# Commands and options come from the program's own help; anything else is completed as a file.
_rdmascope() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z][a-z-]*\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-.,\)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $3 == --type || ${COMP_WORDS[1]} == types ]]; then
        choices=$("$1" types | cut -d ' ' -f 1)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _rdmascope rdmascope
