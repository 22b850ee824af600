import { InstalledExecutables } from '@groundwork/config';
import type { inspectEnvironment } from '@groundwork/context-enricher/contract';
import { type ErrorPayload, GroundworkError, type Output } from '@groundwork/contracts';
import { SETTINGS } from '@groundwork/host';
import { Inject, Injectable } from '@nestjs/common';
import { ResponseCache } from '../external/response-cache';
import type { Settings } from '../settings';
import { CAPABILITIES } from './capabilities';
import type { Capability, CapabilityEnvironment, Target } from './capability';
import { ProcessRunner } from './process-runner';
import type { EnvironmentQuery } from './relevance';

type Inspection = Output<typeof inspectEnvironment>;
export type Report = Inspection['reports'][number] & { readonly path?: string };

interface DetectOptions {
  readonly project: string | undefined;
  readonly signal?: AbortSignal;
}

interface Request extends DetectOptions {
  readonly question: EnvironmentQuery;
  /** Whether the caller selected the capabilities by name. */
  readonly chosen?: boolean;
  readonly fresh?: boolean;
}

export interface DetectedCapability {
  readonly capability: Capability;
  readonly targets: readonly Target[];
}

/** Detects this machine's capabilities and runs their probes. A failed probe does not stop the others. */
@Injectable()
export class Inspector {
  readonly enabled: readonly Capability[];
  private readonly runner: ProcessRunner;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(ResponseCache) private readonly cache: ResponseCache,
  ) {
    this.enabled = CAPABILITIES.filter(({ name }) => settings.environment.capabilities.includes(name));
    this.runner = new ProcessRunner(settings);
  }

  async detect(capabilities: readonly Capability[], options: DetectOptions): Promise<DetectedCapability[]> {
    const environment = this.createEnvironment(options);
    const detected = await Promise.all(
      capabilities.map(async (capability): Promise<DetectedCapability> => {
        try {
          return { capability, targets: await capability.listTargets(environment) };
        } catch (error) {
          return { capability, targets: [{ context: capability.name, error: toInspectionError(error) }] };
        }
      }),
    );
    return detected.filter(({ targets }) => targets.length > 0);
  }

  async inspect(
    capabilities: readonly Capability[],
    { question, chosen, fresh, ...options }: Request,
  ): Promise<{ reports: Report[]; skipped: Inspection['skipped'] }> {
    const detected = await this.detect(capabilities, options);
    const isUnneededFallback = ({ fallbackFor, names }: Capability): boolean =>
      !chosen &&
      !question.hasAnyWord(names) &&
      detected.some(({ capability }) => capability.name === fallbackFor);
    const subjects = question.extractSubjects(capabilities);

    const probeTarget = (
      capability: Capability,
      target: Target,
    ): Promise<Report | Inspection['skipped'][number]>[] => {
      const from = { capability: capability.name, context: target.context };
      if ('error' in target) return [Promise.resolve({ ...from, ...target.error })];
      return question.selectProbes(capability).map(async (probe) => {
        const observe = async (): Promise<Pick<Report, 'facts' | 'observedAt'>> => ({
          facts: await target.read(probe),
          observedAt: new Date().toISOString(),
        });
        const key = ['environment', from, target.address, probe.name];
        try {
          const { facts, observedAt } = await (target.address === undefined
            ? observe()
            : this.cache.getOrFetch({ key, ttlSetting: 'seconds', fresh }, observe));
          const ordered = question.sortRows(facts, subjects);
          return {
            ...from,
            probe: probe.name,
            path: target.path,
            facts: ordered,
            total: facts.length,
            observedAt,
          };
        } catch (error) {
          return { ...from, ...toInspectionError(error) };
        }
      });
    };
    const outcomes = await Promise.all(
      detected
        .filter(({ capability }) => !isUnneededFallback(capability))
        .flatMap(({ capability, targets }) => targets.flatMap((target) => probeTarget(capability, target))),
    );
    const failures = outcomes.filter((outcome) => 'code' in outcome);
    return {
      reports: outcomes.filter((outcome) => 'facts' in outcome),
      // An unreachable cluster fails every probe with the same error, so duplicates are removed.
      skipped: [...new Map(failures.map((failure) => [JSON.stringify(failure), failure])).values()],
    };
  }

  private createEnvironment({ project, signal }: DetectOptions): CapabilityEnvironment {
    const { environment: config, variables } = this.settings;
    const checkouts = [project, this.settings.project].filter((root) => root !== undefined);
    const programs = new InstalledExecutables(variables, checkouts);
    return {
      project,
      config,
      variables,
      programs,
      run: (command) =>
        this.runner.run(
          { ...command, variables: { ...command.variables, PATH: programs.searchPath } },
          signal,
        ),
    };
  }
}

function toInspectionError(error: unknown): ErrorPayload {
  if (error instanceof GroundworkError) return error.toPayload();
  if (!(error instanceof Object && 'syscall' in error && 'code' in error)) throw error;
  return {
    code: 'SERVICE_UNAVAILABLE',
    message: `A settings or inventory file cannot be read: ${String(error.code)}.`,
    suggestion:
      'Check that the user who runs Groundwork may read the settings and inventories of this capability.',
  };
}
