import { GroundworkError } from '@groundwork/contracts';
import type { ResourceRow } from './capability';
import { parseYaml } from './parse-yaml';

const ADDRESS = /^[\w.:-]+$/;
const INI_SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?$/;
const INI_HOST = /^([\w.:%[\]-]+)(?:\s+(?:[#;]|\w+=)|$)/;
const YAML_START = /^(---|\{|[\w-]+:(\s|$))/;

/** The hosts and their groups. The only variable that is kept is a plain `ansible_host`. */
class Inventory {
  private readonly hosts = new Map<string, { address?: string; groups: Set<string> }>();
  private readonly parents = new Map<string, Set<string>>();

  addHost(name: string, group: string, address: unknown): void {
    const host = this.hosts.get(name) ?? { groups: new Set() };
    if (typeof address === 'string' && ADDRESS.test(address)) host.address = address;
    host.groups.add(group);
    this.hosts.set(name, host);
  }

  addChild(child: string, parent: string): void {
    this.parents.set(child, (this.parents.get(child) ?? new Set<string>()).add(parent));
  }

  get rows(): ResourceRow[] {
    return [...this.hosts].map(([name, { address, groups }]) => {
      // Iterating a Set visits each element added during the loop once, so a cycle of groups terminates.
      for (const group of groups) for (const parent of this.parents.get(group) ?? []) groups.add(parent);
      const listed = [...groups].filter((group) => group !== 'all').join(', ');
      return { name, ...(address && { address }), groups: listed || 'ungrouped' };
    });
  }
}

export async function parseInventoryHosts(text: string, file: string): Promise<ResourceRow[]> {
  if (text.startsWith('#!')) throw createInventoryError(`${file} is a script, and Groundwork runs none.`);
  if (text.startsWith('$ANSIBLE_VAULT')) throw createInventoryError(`${file} is encrypted.`);
  if (text.includes('\0')) throw createInventoryError(`${file} is not UTF-8 text.`);
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const inventory = new Inventory();
  if (/\.ya?ml$/i.test(file) || YAML_START.test(lines.find((line) => /^[^#;]/.test(line)) ?? ''))
    readYaml(await parseYaml(text, file), file, inventory);
  else readIni(lines, file, inventory);
  return inventory.rows;
}

function readIni(lines: readonly string[], file: string, inventory: Inventory): void {
  let group = 'all';
  let kind = 'hosts';
  for (const [index, line] of lines.entries()) {
    if (!/^[^#;]/.test(line)) continue;
    const section = INI_SECTION.exec(line);
    if (section) {
      [, group = group, kind = 'hosts'] = section;
      continue;
    }
    if (kind === 'vars') continue;
    const name = INI_HOST.exec(line)?.[1];
    if (!name) throw createInventoryError(`${file}:${index + 1} is neither a host nor a group.`);
    if (kind === 'children') inventory.addChild(name, group);
    else inventory.addHost(name, group, /^[^#]*?\sansible_host=["']?([^\s"']+)/.exec(line)?.[1]);
  }
}

function readYaml(document: unknown, file: string, inventory: Inventory): void {
  const groups = toMap(document);
  if (groups.has('plugin'))
    throw createInventoryError(`${file} is for an inventory plugin, and Groundwork runs none.`);
  const visited = new Set<unknown>();
  const pending = [...groups];
  for (const [group, body] of pending) {
    const parts = toMap(body);
    for (const [name, variables] of toMap(parts.get('hosts')))
      inventory.addHost(name, group, toMap(variables).get('ansible_host'));
    for (const child of toMap(parts.get('children'))) {
      inventory.addChild(child[0], group);
      if (!visited.has(body)) pending.push(child);
    }
    visited.add(body);
  }
}

/** Ansible accepts a single name as shorthand for a map with that one key. */
function toMap(value: unknown): Map<string, unknown> {
  if (typeof value === 'string') return new Map([[value, undefined]]);
  return new Map(
    typeof value === 'object' && value !== null && !Array.isArray(value) ? Object.entries(value) : [],
  );
}

function createInventoryError(message: string): GroundworkError {
  return new GroundworkError({
    code: 'NOT_CONFIGURED',
    message,
    suggestion:
      'Correct the inventory, or list plain INI or YAML inventories under environment.inventories in config.yaml.',
  });
}
