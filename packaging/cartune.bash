# shellcheck shell=bash
# Completes cartune's commands and options, and the choices of an option, from what its --help lists.
_cartune() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' help line
    if ((COMP_CWORD == 1)); then
        words="build info play studio --help --version"
    elif [[ $word == -* || $before == --* ]]; then
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        while IFS= read -r line; do
            [[ $line =~ ^\ +(-.,\ )?(--[a-z-]+)(=([^ ]+))? ]] || continue
            [[ $word == -* ]] && words+=" ${BASH_REMATCH[2]}"
            [[ ${BASH_REMATCH[2]} == "$before" && ${BASH_REMATCH[4]} == *"|"* ]] && words=${BASH_REMATCH[4]%|FILE=*} && break
        done <<<"$help"
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$word")
}
complete -o default -F _cartune cartune
