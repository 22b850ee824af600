import { existsSync } from 'node:fs';
import { type HealthCheck, toFailedCheck } from '@groundwork/contracts';
import { LOGGER, SETTINGS } from '@groundwork/host';
import { getIndexLocation } from '@groundwork/search';
import type { Logger } from '@groundwork/telemetry';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ProjectFiles } from '../files/project-files';
import { getDefaultProject, type Project } from '../research/project';
import type { Source, SourceQuery, SourceResult } from '../research/source';
import type { Settings } from '../settings';
import { resolveDecisionDirectory } from './decision-directory';
import type { DecisionGraph } from './decision-graph';
import { DecisionLog } from './decision-log';
import { DecisionSearch } from './decision-search';
import { queryDecisions } from './query-decisions';

const MAX_OPEN_LOGS = 16;

/** The `graph` source of research: each project's decision records. */
@Injectable()
export class Decisions implements Source, OnApplicationShutdown {
  readonly name = 'graph';
  private readonly logs = new LRUCache<string, DecisionLog>({
    max: MAX_OPEN_LOGS,
    dispose: ({ root, search }) => void (existsSync(root) ? search.close() : search.discard()),
  });

  constructor(
    @Inject(ProjectFiles) private readonly files: ProjectFiles,
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(LOGGER) private readonly log: Logger,
  ) {}

  async query(query: SourceQuery): Promise<SourceResult | undefined> {
    const graph = await this.getGraph(query);
    if (graph.records.length === 0) return undefined;
    return queryDecisions(graph, this.getLog(query).search, query);
  }

  async getGraph(project: Project): Promise<DecisionGraph> {
    return this.getLog(project).getGraph(await this.files.listMarkdownFiles(project.root));
  }

  async health(): Promise<HealthCheck[]> {
    const { name, settings } = this;
    if (settings.project === undefined)
      return [{ name, status: 'ok', detail: 'There is no default project.' }];
    try {
      const { length } = (await this.getGraph(getDefaultProject(settings))).records;
      return [{ name, status: 'ok', detail: `${length} decision record${length === 1 ? '' : 's'}` }];
    } catch (error) {
      return [toFailedCheck(name, 'failed', error)];
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(Array.from(this.logs.values(), ({ search }) => search.close()));
  }

  private getLog({ root, adrDirectory }: Project): DecisionLog {
    const directory = adrDirectory === undefined ? undefined : resolveDecisionDirectory(root, adrDirectory);
    const key = JSON.stringify([root, directory]);
    const log =
      this.logs.get(key) ??
      new DecisionLog(
        root,
        directory,
        new DecisionSearch(getIndexLocation(this.settings, 'decisions', key)),
        this.log,
      );
    this.logs.set(key, log);
    return log;
  }
}
