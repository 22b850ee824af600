import type { TokenUsage } from '@groundwork/model';
import type { Project } from '../projects/project';
import type { ProjectRecord } from '../projects/project-record';
import type { RunRecord } from './run-record';

const MAX_STORED_STEPS = 50;
const MAX_STEP_LENGTH = 300;

/** Serializes the writes of a run's state to its project's record. */
export class RunStateWriter {
  private lastWrite: Promise<unknown> = Promise.resolve();
  private readonly startTime: number;
  /** Includes tokens that are not written yet. */
  private tokens: TokenUsage;

  constructor(
    private readonly project: Project,
    public run: RunRecord,
  ) {
    this.startTime = performance.now() - run.workedMs;
    this.tokens = run.tokens;
  }

  get tokensUsed(): number {
    return this.tokens.input + this.tokens.output;
  }

  write(change: (run: RunRecord) => RunRecord = (run) => run): Promise<ProjectRecord> {
    const pendingWrite = this.lastWrite.then(async () => {
      const record = await this.project.update((old) => this.applyChange(old, change));
      this.run = record.run ?? this.run;
      return record;
    });
    this.lastWrite = pendingWrite.catch(() => undefined);
    return pendingWrite;
  }

  /** Does not await the write. If it fails, the next awaited write fails too. */
  addStep(message: string): void {
    const text = message.replace(/\s+/g, ' ').slice(0, MAX_STEP_LENGTH);
    void this.write(({ steps, ...run }) => ({
      ...run,
      steps: [...steps, { number: (steps.at(-1)?.number ?? 0) + 1, text }].slice(-MAX_STORED_STEPS),
    }));
  }

  addTokens({ input, output }: TokenUsage): void {
    this.tokens = { input: this.tokens.input + input, output: this.tokens.output + output };
    this.addStep(`Tokens so far: ${this.tokens.input} in, ${this.tokens.output} out`);
  }

  /**
   * Returns `record` with `change` applied, for a caller that stores it atomically with another change, such
   * as an iteration.
   */
  applyChange(record: ProjectRecord, change: (run: RunRecord) => RunRecord): ProjectRecord {
    const run = record.run?.id === this.run.id ? record.run : this.run;
    const { tokens } = this;
    return {
      ...record,
      run: { ...change(run), tokens, workedMs: performance.now() - this.startTime },
      tokens: {
        input: record.tokens.input + tokens.input - run.tokens.input,
        output: record.tokens.output + tokens.output - run.tokens.output,
      },
    };
  }
}
