import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { decodeText, isWithin } from '@groundwork/files';
import type { Capability, CapabilityEnvironment } from '../capability';
import { parseInventoryHosts } from '../inventory';
import { createOutputLimitError } from '../process-runner';

const SEARCH_DIRECTORIES = [
  '.',
  'ansible',
  'playbooks',
  'provisioning',
  'deploy',
  'deploy/ansible',
  'infra/ansible',
];
const DEFAULT_INVENTORY_NAME = /^(inventory|inventories|hosts)(\.(ini|ya?ml))?$/i;
const INVENTORY_FILE = /^[^.]+(\.(ini|ya?ml))?$/i;
const NOT_HOSTS = /^(\.|(group|host)_vars$|(README|LICENSE|Makefile)$)/;
const MAX_DEPTH = 2;
const MAX_FILES = 50;

export const ansible: Capability = {
  name: 'ansible',
  names: ['ansible'],
  nouns: ['inventory', 'inventories'],
  hints: ['hosts', 'servers'],
  probes: [
    {
      name: 'hosts',
      words: ['host', 'hosts', 'group', 'groups', 'manage', 'manages', 'managed'],
      overview: true,
    },
  ],
  listTargets(environment) {
    const { project, config } = environment;
    if (project === undefined) return [];
    return findInventories(project, environment).map((file) => {
      const relative = path.relative(project, file);
      return {
        context: relative,
        path: relative,
        read: () => parseInventoryHosts(readInventoryText(file, config.outputBytes), relative),
      };
    });
  },
};

function findInventories(project: string, { config }: CapabilityEnvironment): string[] {
  const isInProject = (file: string): boolean => {
    try {
      return isWithin(project, realpathSync(file));
    } catch {
      return false;
    }
  };
  const listFiles = (location: string, depth = 0): string[] => {
    if (!isInProject(location)) return [];
    const stats = statSync(location);
    if (stats.isFile()) return depth === 0 || INVENTORY_FILE.test(path.basename(location)) ? [location] : [];
    if (!stats.isDirectory() || depth > MAX_DEPTH) return [];
    return readdirSync(location)
      .filter((name) => !NOT_HOSTS.test(name))
      .flatMap((name) => listFiles(path.join(location, name), depth + 1));
  };
  const findLocations = (directory: string): string[] => {
    if (!isInProject(directory) || !statSync(directory).isDirectory()) return [];
    const names = readdirSync(directory);
    const settings = path.join(directory, 'ansible.cfg');
    const text =
      isInProject(settings) && statSync(settings).isFile()
        ? readInventoryText(settings, config.outputBytes)
        : '';
    const listed = /^inventory[ \t]*[=:]([^;\r\n]+)/m.exec(text)?.[1]?.split(',') ?? [];
    return [
      ...listed.map((name) => name.trim()).filter(Boolean),
      ...names.filter((name) => DEFAULT_INVENTORY_NAME.test(name)),
    ].map((name) => path.resolve(directory, name));
  };
  const locations =
    config.inventories.length > 0
      ? config.inventories.map((name) => path.resolve(project, name))
      : SEARCH_DIRECTORIES.flatMap((directory) => findLocations(path.join(project, directory)));
  return [...new Set(locations.flatMap((location) => listFiles(location)))].slice(0, MAX_FILES);
}

function readInventoryText(file: string, limit: number): string {
  if (statSync(file).size > limit) throw createOutputLimitError(path.basename(file), limit);
  return decodeText(readFileSync(file), { fatal: false });
}
