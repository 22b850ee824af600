import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Plugin } from 'rolldown';
import * as z from 'zod';

const PACKAGE_DIRECTORY = /^\/.*\/node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|notice|copying)/i;
const Manifest = z.object({ name: z.string(), version: z.string(), license: z.string().optional() });

/** The bundle contains third-party code, whose licences require their notices to be distributed with it. */
export function createLicenceNoticesPlugin(): Plugin {
  return {
    name: 'licence-notices',
    generateBundle(_options, bundle) {
      const directories = Object.values(bundle)
        .flatMap((output) => (output.type === 'chunk' ? output.moduleIds : []))
        .flatMap((id) => PACKAGE_DIRECTORY.exec(id)?.[0] ?? []);
      const notices = new Set([...new Set(directories)].map(readNotice).sort());
      const source = ['Groundwork includes these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`);
      this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source: `${source}\n` });
    },
  };
}

function readNotice(directory: string): string {
  const readText = (file: string): string => readFileSync(path.join(directory, file), 'utf8').trim();
  const { name, version, license } = Manifest.parse(JSON.parse(readText('package.json')));
  const texts = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readText(entry.name));
  if (license === undefined && texts.length === 0)
    throw new Error(`The bundled package ${name} has no "license" field and no licence file.`);
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}
