import type { Command } from 'commander';

/** Each script gets its candidates from `groundwork complete-words`, so it needs no update when commands change. */
export const COMPLETION_SCRIPTS = {
  bash: `_groundwork() {
  local IFS=$'\\n'
  COMPREPLY=($(groundwork complete-words -- "\${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _groundwork groundwork`,
  zsh: `_groundwork() {
  local -a found
  found=(\${(f)"$(groundwork complete-words -- "\${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _groundwork groundwork`,
  fish: `complete -c groundwork -f -a '(groundwork complete-words -- (commandline -opc)[2..-1] (commandline -ct | string collect -a))'`,
} as const;

/** Returns the completions for the last element of `words`. */
export function completeWords(program: Command, words: readonly string[]): string[] {
  const currentWord = words.at(-1) ?? '';
  const command = words
    .slice(0, -1)
    .reduce(
      (parent, word) => parent.commands.find((subcommand) => subcommand.name() === word) ?? parent,
      program,
    );
  const help = command.createHelp();
  const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  const pendingOption = options.find((option) => option.required && option.long === words.at(-2));

  let candidates: readonly string[];
  if (pendingOption) candidates = pendingOption.argChoices ?? [];
  else if (currentWord.startsWith('-')) candidates = options.flatMap((option) => option.long ?? []);
  else {
    candidates = [
      ...help.visibleCommands(command).map((subcommand) => subcommand.name()),
      ...command.registeredArguments.flatMap((argument) => argument.argChoices ?? []),
    ];
  }
  return candidates.filter((candidate) => candidate.startsWith(currentWord));
}
