import { defineRenderer, type Terminal } from '@groundwork/commands';
import { getHealth, type Output } from '@groundwork/contracts';

export function renderHealth({ checks }: Output<typeof getHealth>, terminal: Terminal): void {
  const { green, yellow, red, bold, dim } = terminal.colours;
  const statusLabels = { ok: green('ok     '), warning: yellow('warning'), failed: red('failed ') };
  for (const { component, name, status, detail, suggestion } of checks) {
    terminal.print(`${statusLabels[status]}  ${bold(`${component} ${name}`)}: ${detail}`);
    if (suggestion) terminal.print(dim(suggestion.replace(/^/gm, ' '.repeat(9))));
  }
}

export const healthRenderer = defineRenderer(getHealth, renderHealth);
