import { complete } from "../interactive/complete.js";
import { type Define, examples } from "../program.js";

// Each script asks the hidden subcommand `words`, so it never goes out of date, and falls back on file names.
const SHELLS = {
  bash: {
    // The bash of macOS reads nothing from `source <(…)`.
    example: 'eval "$(repo completion bash)"',
    script: `_rdm_repo() {
  local word rest current="\${COMP_WORDS[COMP_CWORD]}" typed=
  # bash 3 hands --flag=value over as one word, but replaces only the value.
  [[ $current == --*=* ]] && typed="\${current%%=*}="
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    COMPREPLY+=("\${word#"$typed"}")
  done < <("$1" completion words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _rdm_repo repo rdm-repo`,
  },
  zsh: {
    example: "source <(repo completion zsh)",
    script: `#compdef repo rdm-repo
_rdm_repo() {
  local -a found
  found=(\${(f)"$("$words[1]" completion words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    found=("\${(@)\${(@)found/%$'\\t'/}/$'\\t'/:}")
    _describe repo found
  else
    compset -P '--*='
    _files
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _rdm_repo repo rdm-repo
# From the function path, this file is first read in the middle of a completion.
if (( $+compstate )); then
  _rdm_repo "$@"
fi`,
  },
  fish: {
    example: "repo completion fish > repo.fish",
    script: `function __rdm_repo
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] completion words -- $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c repo -f -a '(__rdm_repo)'
complete -c rdm-repo -f -a '(__rdm_repo)'`,
  },
};

export const define: Define = (command, context) => {
  command.addHelpText(
    "after",
    "\nFor bash and zsh, put the example's line in ~/.bashrc or ~/.zshrc.\n" +
      "For fish, put the file in ~/.config/fish/completions.",
  );
  examples(command, ...Object.values(SHELLS).map(({ example }) => example));
  for (const [shell, { example, script }] of Object.entries(SHELLS)) {
    examples(command.command(shell).description(`print the script for ${shell}`), example).action(() =>
      context.out.result({ shell, script }, script),
    );
  }
  command.command("words [words...]", { hidden: true }).action(async (words: string[]) => {
    const found = await complete(words, context);
    context.out.result(
      found,
      found.map((candidate) => candidate.join("\t")),
    );
  });
};
