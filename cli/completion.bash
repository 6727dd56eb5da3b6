# shellcheck shell=bash disable=SC2154
# _mfmasim_words holds the lists "commands", "gpus", "params" and "workloads", and for each command "COMMAND options",
# "COMMAND operands" and "COMMAND --OPTION". The last two are placeholders as --help shows them.

_mfmasim_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# A placeholder is alternatives such as NAME|FILE or exact|fast. Those in lower case stand for themselves.
_mfmasim_offer_placeholder() {
    local part parts
    IFS='| ' read -ra parts <<<"${1//[][.]/}"
    for part in "${parts[@]}"; do
        case $part in
        [[:lower:]]*) _mfmasim_offer -W "$part" ;;
        DIR) _mfmasim_offer -d && compopt -o filenames 2>/dev/null ;;
        WORKLOAD) _mfmasim_offer -W "${_mfmasim_words[workloads]}" ;&
        FILE | CODE | SOURCE | PROGRAM | ARCHIVE | PATH) _mfmasim_offer -f && compopt -o filenames 2>/dev/null ;;
        esac
    done
}

_mfmasim_offer_value() {
    case $1 in
    --gpu) _mfmasim_offer -W "${_mfmasim_words[gpus]}" ;;
    --set) _mfmasim_offer -W "${_mfmasim_words[params]}" -S = && compopt -o nospace 2>/dev/null ;;
    esac
    _mfmasim_offer_placeholder "${_mfmasim_words[$command $1]}"
}

_mfmasim() {
    local command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    # Bash splits --mode=fast into three words.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _mfmasim_offer -W "${_mfmasim_words[commands]} --help --version"
    elif [[ $before == -* && ${_mfmasim_words[$command $before]-} ]]; then
        _mfmasim_offer_value "$before"
    elif [[ ${COMP_WORDS[COMP_CWORD]} == = || ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then
        : # the value in KEY=VALUE
    elif [[ $word == -* ]]; then
        _mfmasim_offer -W "${_mfmasim_words[$command options]-}"
    elif [[ $command =~ ^(gpus|params|workloads)$ ]]; then
        _mfmasim_offer -W "${_mfmasim_words[$command]}"
    else
        _mfmasim_offer_placeholder "${_mfmasim_words[$command operands]-}"
    fi
    return 0
}

complete -F _mfmasim mfmasim
