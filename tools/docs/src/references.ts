import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createConfigSchema } from '@groundwork/config';
import { callTool, listBuiltInTools, type Tool } from '@groundwork/contracts';
import { loadManifests } from '@groundwork/registry';
import { WORKSPACE } from '@groundwork/testing';
import { format, resolveConfig } from 'prettier';
import { formatSchemaTable } from './schema-table';

const MARK = '<!-- "npm run docs" writes what follows. -->';
const EFFECTS = { read: 'Reads', write: 'Writes', destructive: 'May overwrite or remove' } as const;

const services = await loadManifests();
const GENERATED = {
  'docs/settings.md': () => formatSchemaTable('Key', createConfigSchema({ services })),
  'docs/tools.md': () => [...listBuiltInTools(services), callTool].map(describeTool).join('\n\n'),
};

/** Returns the actual and the expected content of each reference page. */
export function renderReferences(): Promise<{ file: string; actual: string; expected: string }[]> {
  return Promise.all(
    Object.entries(GENERATED).map(async ([name, generate]) => {
      const file = path.join(WORKSPACE, name);
      const actual = readFileSync(file, 'utf8');
      const page = `${actual.split(MARK, 1).join('')}${MARK}\n\n${generate()}`;
      return {
        file,
        actual,
        expected: await format(page, { ...(await resolveConfig(file)), filepath: file }),
      };
    }),
  );
}

function describeTool({ name, command, description, effect, input }: Tool): string {
  return [
    `## ${name}`,
    `\`groundwork ${command}\`. ${EFFECTS[effect]}.`,
    description,
    formatSchemaTable('Argument', input),
  ].join('\n\n');
}
