/**
 * Each script only passes on the words up to the cursor, and shows the reply. People save these
 * scripts, so this flag and the reply's format must stay as they are.
 */
export const ASK_FLAG = "--words";
const ASK = `pink completion ${ASK_FLAG} --`;

// COMP_WORDS is also split at = : and @, so the line is read anew. $2 is the end of the last word,
// which is all that bash replaces. The bash 3.2 of macOS has no compopt, and falls back on files.
const BASH = `_pink() {
  local words kind word note
  IFS=$' \\t' read -a words <<<"\${COMP_LINE:0:COMP_POINT}_"
  local typed=\${words[\${#words[@]}-1]%_}
  local kept=\${typed%"$2"}

  COMPREPLY=()
  {
    read -r kind
    if [[ $kind == words ]]; then
      compopt +o default
      while IFS=$'\\t' read -r word note; do COMPREPLY+=("\${word#"$kept"}"); done
    elif [[ $kind == folders ]]; then
      compopt +o default -o dirnames
    elif [[ $typed == @* ]]; then
      _pink_attachments "\${typed#@}" "\${2%%[!@]*}"
    fi
  } 2>/dev/null < <(${ASK} "\${words[@]:1:\${#words[@]}-2}" "$typed" 2>/dev/null)
}

_pink_attachments() {
  local file quoted
  while IFS= read -r file; do
    printf -v quoted %q "$file"
    if [[ -d \${file/#\\~/$HOME} ]]; then
      quoted+=/
      compopt -o nospace
    fi
    COMPREPLY+=("$2$quoted")
  done < <(compgen -f -- "$1")
}

complete -o default -F _pink pink
`;

const ZSH = `#compdef pink

_pink() {
  local line
  local -a reply described
  reply=("\${(@f)$(${ASK} "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)}")

  case $reply[1] in
    words)
      for line in "\${(@)reply[2,-1]}"; do
        described+=("\${\${\${line%%$'\\t'*}//:/\\\\:}}\${\${line#*$'\\t'}:+:\${line#*$'\\t'}}")
      done
      _describe pink described ;;
    files) compset -p \${#reply[2]}; _files ;;
    folders) compset -p \${#reply[2]}; _files -/ ;;
  esac
}

if [[ $funcstack[1] == _pink ]]; then
  _pink "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _pink pink
fi
`;

const FISH = `function __pink_complete
    set -l earlier (commandline -opc)
    set -l typed (commandline -ct)
    set -l reply (${ASK} $earlier[2..] "$typed" 2>/dev/null)
    if test "$reply[1]" = words
        string join \\n -- $reply[2..]
        return
    end

    set -l path (string sub -s (math (string length -- "$reply[2]") + 1) -- "$typed")
    switch "$reply[1]"
        case files
            string join \\n -- "$reply[2]"(complete -C "__pink_any_file $path")
        case folders
            string join \\n -- "$reply[2]"(__fish_complete_directories "$path" "")
    end
end

complete -c pink -e
complete -c pink -f -a '(__pink_complete)'
`;

export const SCRIPTS = new Map([
  ["bash", BASH],
  ["zsh", ZSH],
  ["fish", FISH],
]);
