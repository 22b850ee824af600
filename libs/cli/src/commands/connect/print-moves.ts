import type { Terminal } from '@groundwork/commands';
import type { ServerFile } from '@groundwork/upstreams/config';
import { toSingleLine } from '../trust/review';
import type { MoveBackResult } from './move-back';
import type { MoveReport } from './move-servers';
import type { EntryLocation, MoveOutcome } from './move-types';
import type { Removal } from './remove-entry';

/** `command` is the `connect` command line that selects `file`. */
export function printMoves(
  { moved, left, movable }: MoveReport,
  file: ServerFile,
  command: string,
  terminal: Terminal,
): void {
  if (movable.length > 0)
    terminal.print(`\nTo move ${toSingleLine(movable.join(', '))} behind the gateway: ${command} --move`);
  printOutcomes('Moved behind the gateway:', moved, terminal);
  printOutcomes('Left with the client:', left, terminal);
  if (moved.length === 0) return;
  terminal.print(`\nTo undo: ${command} --move-back`);
  if (file.confinedTo)
    terminal.printNote(
      'If your team shares that file, do not commit it: the moved servers are kept on this machine only.',
    );
}

export function printMovedBack(
  { movedBack, left }: MoveBackResult,
  { path }: ServerFile,
  terminal: Terminal,
): void {
  if (movedBack.length > 0) terminal.print(toSingleLine(`Put ${movedBack.join(', ')} back in ${path}`));
  else if (left.length === 0) terminal.print(toSingleLine(`No server was moved from ${path}`));
  printOutcomes('Still behind the gateway:', left, terminal);
}

export function printRemoval(removal: Removal, { file, name }: EntryLocation, terminal: Terminal): void {
  const { removed, movedBack, left } = removal;
  if (removed) terminal.print(toSingleLine(`Removed "${name}" from ${file.path}`));
  else if (left.length > 0) terminal.print(toSingleLine(`Kept "${name}" in ${file.path}`));
  else
    terminal.print(
      toSingleLine(
        `There is no entry "${name}" in ${file.path}. Give the --scope, --file and --name that connected it.`,
      ),
    );
  if (movedBack.length + left.length > 0) printMovedBack(removal, file, terminal);
}

function printOutcomes(heading: string, outcomes: readonly MoveOutcome[], terminal: Terminal): void {
  const { bold, dim } = terminal.colours;
  if (outcomes.length > 0) terminal.print(`\n${heading}`);
  for (const { name, detail, suggestion } of outcomes) {
    terminal.print(`  ${bold(toSingleLine(name))}: ${toSingleLine(detail)}`);
    if (suggestion) terminal.print(dim(`    ${toSingleLine(suggestion)}`));
  }
}
