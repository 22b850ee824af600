import { STOP_WORDS } from '@groundwork/search';
import type { Capability, Probe, ResourceRow } from './capability';

const toWordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const PRESENT_STATE =
  toWordSet(`down failing failed crashing crashed crashlooping restarting restarts unhealthy broken stopped
  exited pending stuck
  running up healthy ready status currently now deployed
  listening exposed free available left many much`);
const FILLER = toWordSet(
  'list show tell get see right current locally local exist using used use not run runs',
);
const ABOUT_CODE =
  /\b(code|codebase|source|repo|functions?|class(es)?|methods?|modules?|files?|tests?|implement\w*|defined?|declared?|configured?|inject\w*|handle[sdr]?|chose|chosen?|decided?|decisions?|should|how (do|does|to|can|is)|where (do|does)|why (do|does|did)|when|if)\b/i;
const UNHEALTHY_STATUS =
  /backoff|err|fail|pending|evicted|oomkilled|notready|unknown|exited|dead|restarting|unhealthy/i;

/** A question, parsed for the environment source. `os.cpus` and `docker-compose.yml` are one word each. */
export class EnvironmentQuery {
  readonly words: ReadonlySet<string>;

  constructor(private readonly text: string) {
    this.words = new Set(text.toLowerCase().match(/[\p{L}\p{N}]+(?:[-_./:][\p{L}\p{N}]+)*/gu));
  }

  get isAboutCode(): boolean {
    return ABOUT_CODE.test(this.text);
  }

  get isAboutPresentState(): boolean {
    return this.hasAnyWord([...PRESENT_STATE]);
  }

  /**
   * Returns the capabilities that the question names, or else those that its words indicate most strongly.
   */
  selectCapabilities(all: readonly Capability[], { direct }: { direct: boolean }): Capability[] {
    const hinted = direct || this.isAboutPresentState;
    const tests: ((capability: Capability) => boolean)[] = [
      ({ names }) => this.hasAnyWord(names),
      ({ nouns }) => this.hasAnyWord(nouns),
      ({ hints }) => hinted && this.hasAnyWord(hints),
      ({ probes }) =>
        this.hasAnyWord(['running']) && probes.some(({ name }) => ['pods', 'containers'].includes(name)),
    ];
    return tests.map((test) => all.filter(test)).find(({ length }) => length > 0) ?? [];
  }

  selectProbes({ probes }: Capability): Probe[] {
    const requested = probes.filter(({ words }) => this.hasAnyWord(words));
    return requested.length > 0 ? requested : probes.filter(({ overview }) => overview);
  }

  /** Returns the question's words that are not keywords of `capabilities`, such as the name of a pod. */
  extractSubjects(capabilities: readonly Capability[]): string[] {
    const capabilityWords = new Set(
      capabilities
        .flatMap(({ names, nouns, hints, probes }) => [
          names,
          nouns,
          hints,
          ...probes.map(({ words }) => words),
        ])
        .flat(),
    );
    return [...this.words].filter(
      (word) => ![capabilityWords, STOP_WORDS, PRESENT_STATE, FILLER].some((set) => set.has(word)),
    );
  }

  /**
   * Sorts rows that match `subjects` first and unhealthy rows next, so that a limit drops the least relevant.
   */
  sortRows(rows: readonly ResourceRow[], subjects: readonly string[]): ResourceRow[] {
    const patterns = subjects.map(createWordPattern);
    const getWeight = (row: ResourceRow): number =>
      2 * patterns.filter((pattern) => matchesRow(row, pattern)).length +
      Number(UNHEALTHY_STATUS.test(row.status ?? ''));
    return rows
      .map((row) => ({ fact: row, weight: getWeight(row) }))
      .sort((a, b) => b.weight - a.weight)
      .map(({ fact: row }) => row);
  }

  hasAnyWord(words: readonly string[]): boolean {
    return words.some((word) => this.words.has(word));
  }
}

export function createWordPattern(word: string): RegExp {
  return new RegExp(`(?<![a-z0-9])${RegExp.escape(word)}(?![a-z0-9])`, 'i');
}

export function matchesRow(row: ResourceRow, word: RegExp): boolean {
  return Object.values(row).some((value) => word.test(value));
}
