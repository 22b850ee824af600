import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Caller } from '@groundwork/calls';
import { GroundworkError, type Input } from '@groundwork/contracts';
import { removeDirectory } from '@groundwork/files';
import { diffFiles, type Repository, toBranchRef } from '@groundwork/git';
import { SETTINGS, STORE } from '@groundwork/host';
import type { createProject } from '@groundwork/poc-runner/contract';
import type { Job, Store } from '@groundwork/store';
import { formatDidYouMean } from '@groundwork/text';
import { Inject, Injectable } from '@nestjs/common';
import { ProjectDirectory } from '../files/project-directory';
import { commitPlan } from '../from-discovery';
import { selectTemplateRuntime } from '../runtimes/select-runtime';
import type { Settings } from '../settings';
import { Checkout } from './checkout';
import { Project } from './project';
import { getHistoryTips, getRefs, type ProjectRecord } from './project-record';
import { createProjectNotFoundError, getOwnerId, type ProjectKey, ProjectStore } from './project-store';
import { createTemplateNotFoundError, readTemplate, resolveLocalPath } from './templates';

/** The record fields that a new project gets from its template. */
type InitialState = Pick<
  ProjectRecord,
  'runtime' | 'branch' | 'head' | 'locked' | 'otherBranches' | 'refs' | 'historyTips'
>;
type SeedRepository = (repository: Repository) => Promise<InitialState>;

/** Creates, lists and opens projects on behalf of a caller. */
@Injectable()
export class Projects {
  private readonly store: ProjectStore;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(STORE) private readonly serviceStore: Store,
  ) {
    this.store = new ProjectStore(serviceStore, settings);
  }

  list(caller: Caller): Promise<ProjectRecord[]> {
    return this.store.list(caller);
  }

  async find(caller: Caller, name: string): Promise<Project | undefined> {
    const key = await this.store.find(caller, name);
    return key && new Project(key, this.store, this.settings);
  }

  async open(caller: Caller, name: string): Promise<Project> {
    const project = await this.find(caller, name);
    if (!project) throw createProjectNotFoundError(name, await this.suggestSimilarName(caller, name));
    return project;
  }

  /**
   * Returns a "Did you mean" sentence if the caller has a project with a similar name, or else an empty
   * string.
   */
  async suggestSimilarName(caller: Caller, requestedName: string): Promise<string> {
    const names = (await this.list(caller)).map(({ name }) => name);
    return formatDidYouMean(
      requestedName,
      names.filter((name) => name !== requestedName),
    );
  }

  async openForDeletion(caller: Caller, name: string): Promise<Project> {
    const project = await this.open(caller, name);
    if (project.key.owner === getOwnerId(caller)) return project;
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `The project ${name} is shared with you, but only its owner can delete it.`,
      suggestion: 'Ask the user who created it.',
    });
  }

  /**
   * Opens a project for `job`, whose caller was authorized at its start. Writes fail after another process
   * acquires the job.
   */
  openForJob(job: Job<unknown>, key: ProjectKey): Project {
    return new Project(key, new ProjectStore(this.serviceStore, this.settings, job), this.settings);
  }

  async create(
    caller: Caller,
    request: Input<typeof createProject>,
    signal: AbortSignal,
    plan?: string,
  ): Promise<Project> {
    const { name, template = 'node' } = request;
    const directory =
      request.folder === undefined ? undefined : resolveLocalPath(request.folder, caller, this.settings);
    if (await this.store.isOwnedName(caller, name)) throw createProjectExistsError(name);
    const seed = await this.prepareSeed(template, caller, signal);

    const id = randomUUID();
    const checkout =
      directory === undefined
        ? Checkout.resolve({ id, name }, this.settings)
        : new Checkout(directory, id, this.settings);
    const createdPath = claimDirectory(checkout.directory.root);
    try {
      await checkout.init();
      const seeded = await seed(checkout.repository);
      const initialState = plan === undefined ? seeded : await addPlan(checkout.repository, seeded, plan);
      const now = new Date().toISOString();
      const record: Omit<ProjectRecord, 'bundle' | 'bundleBytes'> = {
        format: 1,
        id,
        name,
        template,
        folder: directory,
        createdAt: now,
        updatedAt: now,
        iterations: [],
        unlocked: [],
        tokens: { input: 0, output: 0 },
        ...initialState,
      };
      const history = await checkout.repository.bundle(initialState.head, [
        ...getHistoryTips(initialState),
        ...Object.values(getRefs(initialState).tips),
      ]);
      signal.throwIfAborted();
      const key = await this.store.create(caller, record, history);
      if (!key) throw createProjectExistsError(name);
      return new Project(key, this.store, this.settings);
    } catch (error) {
      await removeDirectory(createdPath);
      throw error;
    }
  }

  private async prepareSeed(template: string, caller: Caller, signal: AbortSignal): Promise<SeedRepository> {
    const files = await readTemplate(template, caller, this.settings, signal);
    if (files) {
      const runtime = selectTemplateRuntime(files);
      const commit = {
        message: 'Start from the template',
        parents: [],
        changes: diffFiles(new Map(), files),
      };
      return async (repository) => ({ head: await repository.commit(commit), runtime, locked: [] });
    }
    const original = await this.find(caller, template);
    if (!original) throw createTemplateNotFoundError(template);
    await original.storeRefs().catch((error: unknown) => {
      // Forking is the documented recovery when the original's directory is missing.
      if (!(error instanceof GroundworkError && error.code === 'PROJECT_NOT_FOUND')) throw error;
    });
    const { record, bundle } = await original.getHistory();
    const { runtime, branch, head, locked, otherBranches, refs, historyTips } = record;
    return async (repository) => {
      await repository.unbundle(bundle);
      return { runtime, branch, head, locked, otherBranches, refs, historyTips };
    };
  }
}

async function addPlan(
  repository: Repository,
  initialState: InitialState,
  plan: string,
): Promise<InitialState> {
  const { checkedOut, tips } = getRefs(initialState);
  const parent = tips[toBranchRef(checkedOut)] ?? initialState.head;
  const commit = await commitPlan(repository, parent, plan);
  return {
    ...initialState,
    head: parent === initialState.head ? commit : initialState.head,
    refs: { checkedOut, tips: { ...tips, [toBranchRef(checkedOut)]: commit } },
    historyTips: [...getHistoryTips(initialState), commit],
  };
}

/**
 * Returns the path to remove if the creation fails. Creating `.git` is atomic, so only one of two concurrent
 * calls succeeds.
 */
function claimDirectory(directory: string): string {
  const isNew = !existsSync(directory);
  const gitDirectory = path.join(directory, '.git');
  try {
    mkdirSync(directory, { recursive: true });
    if (!new ProjectDirectory(directory).isEmpty()) throw new Error('The directory is not empty.');
    mkdirSync(gitDirectory);
    return isNew ? directory : gitDirectory;
  } catch (cause) {
    throw new GroundworkError({
      code: isNew ? 'VALIDATION_ERROR' : 'ALREADY_EXISTS',
      message: `The project cannot go in ${directory}. ${cause instanceof Error ? cause.message : ''}`,
      suggestion:
        'Set folder to a new or empty writable directory. To start from an existing directory, pass it as template.',
    });
  }
}

function createProjectExistsError(name: string): GroundworkError {
  return new GroundworkError({
    code: 'ALREADY_EXISTS',
    message: `You have a project "${name}" already.`,
    suggestion: 'Choose another name, or continue that project with test_project.',
  });
}
