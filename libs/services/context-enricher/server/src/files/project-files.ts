import { existsSync } from 'node:fs';
import { raceWithSignal } from '@groundwork/async';
import type { Progress } from '@groundwork/calls';
import { getCurrentProject } from '@groundwork/config';
import type { HealthCheck } from '@groundwork/contracts';
import { type CallContext, LOGGER, SETTINGS } from '@groundwork/host';
import type { Logger } from '@groundwork/telemetry';
import { Thread } from '@groundwork/threads';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Source, SourceQuery, SourceResult } from '../research/source';
import type { Settings } from '../settings';
import type { MarkdownListing, ProjectIndex } from './project-index';
import type { FileVersions, ProjectSettings } from './tree/project-tree';

interface OpenProject {
  readonly thread: Thread<ProjectIndex, Progress>;
  /** The progress callbacks of the calls that wait for the index. */
  readonly progressListeners: Set<(progress: Progress) => void>;
  /** The latest progress report of the running indexing. */
  progress?: Progress;
  markdown?: MarkdownListing;
}

/**
 * Each open project holds a thread and directory watchers. A closed project keeps its index, and reopens
 * quickly.
 */
const MAX_OPEN_PROJECTS = 8;

/**
 * The `files` source: a project's code, settings and docs. Each project has a thread, so indexing one delays
 * no other.
 */
@Injectable()
export class ProjectFiles implements Source, OnApplicationShutdown {
  readonly name = 'files';
  /** Keyed by root, most recently used last. */
  private readonly projects = new Map<string, OpenProject>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(LOGGER) private readonly log: Logger,
  ) {}

  /** Indexing continues if the call ends first, so that the next call can use the result. */
  async query(
    { root, question, limit }: SourceQuery,
    { progress, signal }: CallContext,
  ): Promise<SourceResult> {
    const project = this.open(root);
    const { thread, progressListeners } = project;
    progressListeners.add(progress);
    if (project.progress) progress(project.progress);
    try {
      const search = thread.call('search', { question, limit }).finally(() => (project.progress = undefined));
      return await raceWithSignal(search, signal);
    } finally {
      progressListeners.delete(progress);
    }
  }

  /**
   * Returns the project's markdown files, without ignored files and links. Returns the same map until one
   * changes.
   */
  async listMarkdownFiles(root: string): Promise<FileVersions> {
    const project = this.open(root);
    const cached = project.markdown;
    project.markdown = (await project.thread.call('listMarkdown', cached?.revision)) ?? cached;
    return project.markdown?.files ?? new Map();
  }

  async health(): Promise<HealthCheck[]> {
    const project = getCurrentProject(this.settings);
    if (project !== undefined) return this.open(project).thread.call('health', undefined);
    const suggestion = 'Name the repository with --project <folder>, or set GROUNDWORK_PROJECT.';
    return [{ name: this.name, status: 'warning', detail: 'There is no default project.', suggestion }];
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(Array.from(this.projects.values(), ({ thread }) => thread.stop()));
  }

  private open(root: string): OpenProject {
    const project = this.projects.get(root) ?? this.start(root);
    this.projects.delete(root);
    for (const [other, { thread }] of this.projects) {
      if (this.projects.size < MAX_OPEN_PROJECTS) break;
      if (thread.isIdle && this.projects.delete(other)) void thread.stop();
    }
    this.projects.set(root, project);
    return project;
  }

  /**
   * Under git-sync each commit is a new directory, so the indexes of removed directories would fill the disk.
   */
  private discardRemovedProjects(): void {
    for (const [root, { thread }] of this.projects) {
      if (existsSync(root) || !thread.isIdle) continue;
      this.projects.delete(root);
      void thread
        .call('discard', undefined)
        .catch((error: unknown) =>
          this.log.warn(
            { root, reason: String(error) },
            'The index of a removed project could not be deleted',
          ),
        )
        .then(() => thread.stop());
    }
  }

  private start(root: string): OpenProject {
    this.discardRemovedProjects();
    const { home, limits } = this.settings;
    const workerData: ProjectSettings = { root, home, limits };
    const progressListeners: OpenProject['progressListeners'] = new Set();
    const thread = new Thread<ProjectIndex, Progress>({
      worker: 'project-index',
      subject: "The project's index",
      workerData,
      // Nearly every allocation during indexing is garbage after one file, so a small young generation is as
      // fast as a large one.
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
      log: this.log,
      onNotification: (progress) => {
        project.progress = progress;
        progressListeners.forEach((listener) => listener(progress));
      },
    });
    const project: OpenProject = { thread, progressListeners };
    return project;
  }
}
