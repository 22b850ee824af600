import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import type {
  getProcess,
  listProcesses,
  processDocs,
  processResources,
  searchProcesses,
} from '@groundwork/process-docs/contract';
import { checkDirectory } from './directory-health';
import { DocumentDirectory, type DocumentKind } from './document-directory';
import { listDocuments, type Page } from './document-list';
import { readDocument } from './document-parts';
import type { DocumentSearch } from './document-search';
import type { Settings } from './settings';

export type HandbookSettings = Pick<Settings, 'home' | 'project' | 'processes' | 'checklists' | 'limits'>;

type ListRequest = Input<typeof listProcesses> & { readonly kind: DocumentKind };

/** A team's procedures and checklists. No file is read until a call needs it. */
export class Handbook {
  private readonly directories: Record<DocumentKind, DocumentDirectory>;
  private searcher?: Promise<DocumentSearch>;

  constructor(
    private readonly settings: HandbookSettings,
    warn: (message: string) => void,
  ) {
    const directory = (kind: DocumentKind): DocumentDirectory =>
      new DocumentDirectory(kind, settings[kind], settings, warn);
    this.directories = { processes: directory('processes'), checklists: directory('checklists') };
  }

  list({ kind, ...request }: ListRequest): Page {
    return listDocuments(this.directories[kind], request);
  }

  get({
    kind,
    name,
    ...options
  }: Input<typeof getProcess> & { kind: DocumentKind }): Output<typeof getProcess> {
    return readDocument(this.directories[kind].find(name), { kind, ...options }, this.settings.limits);
  }

  async search({ query, limit }: Input<typeof searchProcesses>): Promise<Output<typeof searchProcesses>> {
    // Imported lazily, so that only a search loads SQLite.
    this.searcher ??= import('./document-search').then(
      ({ DocumentSearch }) => new DocumentSearch(this.directories.processes, this.settings),
    );
    return (await this.searcher).search(query, limit);
  }

  /** Clients list resources automatically, so a missing directory is not an error here. */
  listResources(request: ListRequest): Output<typeof processResources.list> {
    if (!this.directories[request.kind].exists()) return { members: [] };
    const { documents, nextCursor } = this.list(request);
    return { members: documents.map(({ path, ...member }) => member), nextCursor };
  }

  readResource(request: { kind: DocumentKind; name: string }): Output<typeof processResources.read> {
    const { content, nextCursor } = this.get(request);
    if (nextCursor === undefined) return { text: content };
    throw new GroundworkError({
      code: 'TOO_LARGE',
      message: `"${request.name}" is over limits.resultBytes, and a resource cannot come in parts.`,
      suggestion: `Read it with ${request.kind === 'processes' ? 'get_process' : 'get_checklist'}.`,
    });
  }

  health(): Output<typeof processDocs.health> {
    return { checks: Object.values(this.directories).flatMap(checkDirectory) };
  }

  async close(): Promise<void> {
    for (const directory of Object.values(this.directories)) directory.close();
    await (await this.searcher)?.close();
  }
}
