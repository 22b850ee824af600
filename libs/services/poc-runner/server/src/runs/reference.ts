import { enrichContext } from '@groundwork/context-enricher/contract';
import { type Arguments, GroundworkError, type Output } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import type { CallContract } from '@groundwork/host';
import { tryParseJson } from '@groundwork/json';
import { maskSecrets } from '@groundwork/secrets';
import * as z from 'zod';
import { decodeFile } from '../files/manifest';
import type { ProjectRecord } from '../projects/project-record';
import { formatBrief, type RunRecord } from './run-record';

const MAX_DEPENDENCIES = 50;
const MAX_ERRORS = 3;
const MAX_NAME_LENGTH = 300;
const PackageJson = z.object({ dependencies: z.record(z.string(), z.unknown()) });

/** Loads library docs, guidance and web results for a run's prompts. An unavailable source is skipped. */
export class ReferenceLoader {
  private readonly cache = new Map<string, string>();

  constructor(
    private readonly call: CallContract,
    private readonly onStep: (step: string) => void,
  ) {}

  async load(
    { brief, failures }: RunRecord,
    { runtime, tests }: ProjectRecord,
    files: Files,
  ): Promise<string> {
    const planned = typeof brief.plan === 'object' ? brief.plan.dependencies : [];
    const dependencies = [...new Set([...planned, ...listDeclaredDependencies(files)])]
      .filter((name) => name.trim() !== '' && name.length <= MAX_NAME_LENGTH)
      .slice(0, MAX_DEPENDENCIES);
    const ecosystem = runtime === 'python' ? 'pypi' : 'npm';
    const errors = [tests?.problem ?? '', ...(tests?.failures ?? []).map(({ message }) => message)]
      .filter((error) => error.trim() !== '')
      .map((error) => maskSecrets(error));
    const isRepeated = (failures?.times ?? 0) > 1 && errors.length > 0;
    const sections = await Promise.all([
      this.enrich(
        { dependencies, ecosystem, architectureNotes: formatBrief(brief) },
        'Read library docs and guidance',
      ),
      isRepeated
        ? this.enrich(
            { errors: [...new Set(errors)].slice(0, MAX_ERRORS) },
            'Searched the web for the failures',
          )
        : '',
    ]);
    return sections.filter(Boolean).join('\n\n');
  }

  private async enrich(request: Arguments<typeof enrichContext>, step: string): Promise<string> {
    const key = JSON.stringify(request);
    const cached = this.cache.get(key);
    if (cached !== undefined) return cached;
    const text = await this.call(enrichContext, request).then(formatEnrichment, (error: unknown) => {
      if (error instanceof GroundworkError) return '';
      throw error;
    });
    if (text) this.onStep(step);
    this.cache.set(key, text);
    return text;
  }
}

function formatEnrichment({ libraries, guidance, errors }: Output<typeof enrichContext>): string {
  return [
    ...libraries.map(({ name, docs }) => docs && `The docs of ${name}:\n${docs}`),
    ...guidance.map(({ topic, text }) => `Guidance on ${topic}:\n${text}`),
    ...errors.flatMap(({ answer, results }) => [
      answer,
      ...results.map(({ title, url, snippet }) => `${title} (${url})\n${snippet}`),
    ]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function listDeclaredDependencies(files: Files): string[] {
  const [npm = '', pip = ''] = ['package.json', 'requirements.txt'].map((path) => {
    const file = files.get(path);
    return file && decodeFile(file);
  });
  return [
    ...Object.keys(PackageJson.safeParse(tryParseJson(npm)).data?.dependencies ?? {}),
    ...(pip.match(/^[a-z\d][\w.-]*(?=[\s[<>=!~;]|$)/gim) ?? []),
  ];
}
