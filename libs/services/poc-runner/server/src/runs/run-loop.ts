import { toErrorPayload } from '@groundwork/calls';
import { type ErrorCode, GroundworkError } from '@groundwork/contracts';
import { diffFiles } from '@groundwork/git';
import type { CallContract, ContractCallerFactory } from '@groundwork/host';
import type { ModelTool } from '@groundwork/model';
import type { IterationResult, StopReason } from '@groundwork/poc-runner/contract';
import type { Job } from '@groundwork/store';
import type { Logger } from '@groundwork/telemetry';
import type { UpstreamClient } from '@groundwork/upstreams/core';
import type { Edit } from '../files/apply-edits';
import type { IterationOptions, Iterations } from '../iteration/iterations';
import { requireUsableDirectory } from '../iteration/locks';
import type { Project, Snapshot } from '../projects/project';
import { DEFAULT_BRANCH } from '../projects/project-record';
import type { Settings } from '../settings';
import { requireFailingFirst } from './fail-first';
import {
  addLatestIteration,
  findBestIteration,
  getRunOutcome,
  getStopReason,
  listBranchIterations,
} from './progress';
import { buildPrompt, ChangeResponse, INSTRUCTIONS } from './prompt';
import { PromptFiles } from './prompt-files';
import { ReferenceLoader } from './reference';
import { requireModel } from './require-model';
import { RunPublisher } from './run-publisher';
import type { RunRecord } from './run-record';
import { RunStateWriter } from './run-state-writer';
import { listUpstreamTools } from './upstream-tools';

/** The model can correct these errors, so the error is added to the prompt and the request is repeated. */
const RETRYABLE_CODES: readonly ErrorCode[] = ['FORBIDDEN', 'VALIDATION_ERROR', 'TOO_LARGE'];
const MAX_REJECTION_LENGTH = 6000;

export interface RunDependencies {
  readonly settings: Settings;
  readonly log: Logger;
  readonly iterations: Iterations;
  readonly upstreams: UpstreamClient;
  readonly createContractCaller: ContractCallerFactory;
}

type RunEnding = Pick<RunRecord, 'reason' | 'error'>;

/**
 * Executes a run in this process. All state that another process needs to resume it is in the project's
 * record, whose writes are fenced.
 */
export class RunLoop {
  private readonly stateWriter: RunStateWriter;
  private readonly timeBudgetSignal: AbortSignal;
  private readonly tokenBudgetController = new AbortController();
  private readonly signal: AbortSignal;
  private readonly referenceLoader: ReferenceLoader;
  private readonly publisher: RunPublisher;
  private output: string | undefined;

  constructor(
    private readonly dependencies: RunDependencies,
    private readonly job: Job<unknown>,
    private project: Project,
    run: RunRecord,
  ) {
    if (run.branch !== undefined) this.project = project.pinBranch(run.branch);
    this.stateWriter = new RunStateWriter(project, run);
    this.timeBudgetSignal = AbortSignal.timeout(
      Math.max(0, Math.ceil(dependencies.settings.runs.seconds * 1000 - run.workedMs)),
    );
    this.signal = AbortSignal.any([job.signal, this.timeBudgetSignal, this.tokenBudgetController.signal]);
    this.referenceLoader = new ReferenceLoader(this.createCaller(this.signal), this.reportStep);
    this.publisher = new RunPublisher(this.stateWriter);
  }

  /** Throws if this process loses the job's lease. */
  async runToCompletion(): Promise<void> {
    const { stateWriter: journal } = this;
    if (journal.run.reason === undefined) {
      if (this.job.attempt > 1) this.reportStep('Resuming');
      const ending = await this.runIterations().then(
        (reason): RunEnding => ({ reason }),
        (error: unknown) => this.toRunEnding(error),
      );
      await journal.write((run) => ({ ...run, ...ending }));
    }
    await this.revertToBestIteration();
    const project = await journal.write();
    await this.publisher.push(this.project, this.createCaller(this.createCleanupSignal()));
    await journal.write((run) => ({ ...run, status: getRunOutcome(run, project) }));
  }

  private readonly reportStep = (text: string): void => this.stateWriter.addStep(text);

  private createCaller(signal: AbortSignal): CallContract {
    return this.dependencies.createContractCaller({ origin: this.job.origin, signal });
  }

  private async runIterations(): Promise<StopReason> {
    const { signal } = this;
    const { settings, log, upstreams } = this.dependencies;
    signal.throwIfAborted();
    const request = { origin: this.job.origin, signal };
    return this.iterateUntilStopped(await listUpstreamTools(upstreams, settings.runs.tools, request, log));
  }

  private async iterateUntilStopped(tools: readonly ModelTool[]): Promise<StopReason> {
    const { stateWriter: journal } = this;
    const { settings } = this.dependencies;
    if (journal.run.branch === undefined) await this.pinBranch();
    await this.testDirectoryEdits();
    for (;;) {
      const project = await journal.write();
      await this.publisher.push(this.project, this.createCaller(this.signal));
      const reason = getStopReason(journal.run, project, settings.runs);
      if (reason) return reason;
      const snapshot = await this.project.takeSnapshot();
      requireUsableDirectory(snapshot);
      await this.generateIteration(snapshot, tools).catch((error: unknown) => this.recordRejection(error));
      // Saving counts as progress, so that the queue does not treat the job as a crash loop.
      await this.job.save(this.job.state);
    }
  }

  /** An earlier run's iterations count only if they were made on this branch, or have been merged into it. */
  private async pinBranch(): Promise<void> {
    const { record, checkout, state, tip } = await this.project.takeSnapshot();
    const iterations: number[] = [];
    for (const { number, commit, branch = DEFAULT_BRANCH } of record.iterations) {
      if (!this.stateWriter.run.iterations.includes(number)) continue;
      if (branch === state.branch || (tip && (await checkout.repository.isAncestor(commit, tip))))
        iterations.push(number);
    }
    await this.stateWriter.write((run) => ({ ...run, branch: state.branch, iterations }));
    this.project = this.project.pinBranch(state.branch);
  }

  /**
   * Tests edits made in the directory since the run stopped, because they make the recorded failures stale.
   */
  private async testDirectoryEdits(): Promise<void> {
    if (this.stateWriter.run.iterations.length === 0) return;
    const { record, committed, current, tip } = await this.project.takeSnapshot();
    const isTested = listBranchIterations(this.stateWriter.run, record).at(-1)?.commit === tip;
    if (!isTested || diffFiles(committed, current).length > 0)
      await this.iterate([], { summary: 'Test the edits made in the directory' });
  }

  private async generateIteration(
    { record: project, current }: Snapshot,
    upstreamTools: readonly ModelTool[],
  ): Promise<void> {
    const { stateWriter: journal, signal, output } = this;
    const { settings } = this.dependencies;
    const { run } = journal;
    const model = requireModel(settings);
    const isScaffold = run.iterations.length === 0;
    const files = new PromptFiles(current, project.tests?.failures ?? [], settings.runs.fileCharacters);
    const reference = await this.referenceLoader.load(run, project, current);
    this.reportStep(
      `Asking ${model.name} for ${isScaffold ? 'the scaffold and acceptance tests' : 'code that passes'}`,
    );
    const { summary, files: edits } = await model.generate({
      instructions: INSTRUCTIONS,
      prompt: buildPrompt({ run, project, files, reference, output }),
      responseSchema: ChangeResponse,
      tools: [...files.tools, ...upstreamTools].map((tool) => this.enforceTokenBudget(tool)),
      onTokens: (tokens) => journal.addTokens(tokens),
      signal,
    });
    await this.iterate(edits, {
      summary,
      baseFiles: current,
      validateRun: isScaffold ? (tests) => requireFailingFirst(tests, current) : undefined,
    });
  }

  /**
   * Aborts at a tool call once the token budget is spent. A final response over the budget is already paid
   * for, so it is used.
   */
  private enforceTokenBudget(tool: ModelTool): ModelTool {
    return {
      ...tool,
      call: (input) => {
        if (this.stateWriter.tokensUsed >= this.dependencies.settings.runs.tokens)
          this.tokenBudgetController.abort();
        this.signal.throwIfAborted();
        this.reportStep(`Calling ${tool.name}`);
        return tool.call(input);
      },
    };
  }

  private async iterate(
    edits: readonly Edit[],
    options: Pick<IterationOptions, 'summary' | 'baseFiles' | 'validateRun'>,
  ): Promise<void> {
    this.reportIteration(
      await this.dependencies.iterations.run(this.project, edits, {
        ...this.createIterationOptions(this.signal),
        ...options,
      }),
    );
  }

  private createIterationOptions(signal: AbortSignal): IterationOptions {
    return {
      signal,
      onStep: this.reportStep,
      updateRecord: (record) =>
        this.stateWriter.applyChange(record, (run) => addLatestIteration(run, record)),
    };
  }

  private reportIteration({ iteration, status, tests, output }: IterationResult): void {
    this.output = output;
    this.reportStep(`Iteration ${iteration} is ${status}: ${tests.passed} of ${tests.total} tests passed`);
  }

  private async recordRejection(error: unknown): Promise<void> {
    if (!(error instanceof GroundworkError && RETRYABLE_CODES.includes(error.code))) throw error;
    const rejection = `${error.message.slice(0, MAX_REJECTION_LENGTH)}\n${error.suggestion}`;
    this.reportStep(`Rejected the answer: ${error.message}`);
    await this.stateWriter.write((run) => ({ ...run, refusals: [...run.refusals, rejection] }));
  }

  private toRunEnding(error: unknown): RunEnding {
    const { job } = this;
    if (job.cancelled) return { reason: 'cancelled' };
    job.signal.throwIfAborted();
    if (this.timeBudgetSignal.aborted) return { reason: 'time_budget' };
    if (this.tokenBudgetController.signal.aborted) return { reason: 'token_budget' };
    return { reason: 'error', error: toErrorPayload(error, job.origin.traceId, this.dependencies.log) };
  }

  private async revertToBestIteration(): Promise<void> {
    const project = await this.stateWriter.write();
    const best = findBestIteration(this.stateWriter.run, project);
    const laterIterations = this.stateWriter.run.iterations.filter((number) => best && number > best.number);
    if (!best || laterIterations.length === 0) return;
    this.reportStep(`Going back to iteration ${best.number}, the best`);
    try {
      this.reportIteration(
        await this.dependencies.iterations.undo(this.project, laterIterations, {
          ...this.createIterationOptions(this.createCleanupSignal()),
          summary: `Go back to iteration ${best.number}`,
        }),
      );
    } catch (error) {
      if (!this.job.cancelled) this.job.signal.throwIfAborted();
      const failure = toErrorPayload(error, this.job.origin.traceId, this.dependencies.log);
      this.reportStep(`Could not go back: ${failure.message}`);
      await this.stateWriter.write((run) => ({ ...run, error: run.error ?? failure }));
    }
  }

  /**
   * Returns a signal for the work after a cancellation or an exhausted budget. It aborts only if the job's
   * lease is lost.
   */
  private createCleanupSignal(): AbortSignal {
    const { job } = this;
    const controller = new AbortController();
    job.signal.addEventListener('abort', () => job.cancelled || controller.abort(job.signal.reason));
    return controller.signal;
  }
}
