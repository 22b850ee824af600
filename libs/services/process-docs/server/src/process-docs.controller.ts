import { enforceLimit } from '@groundwork/config';
import type { Input, Output } from '@groundwork/contracts';
import { Handles, SETTINGS } from '@groundwork/host';
import {
  agentsContext,
  checklistResources,
  getChecklist,
  getProcess,
  listChecklists,
  listProcesses,
  processDocs,
  processResources,
  searchProcesses,
} from '@groundwork/process-docs/contract';
import { Controller, Inject } from '@nestjs/common';
import { readAgentsContext } from './agents-context';
import type { DocumentKind } from './document-directory';
import type { Page } from './document-list';
import { HandbookThread } from './handbook-thread';
import type { Settings } from './settings';

type Get = typeof getProcess;
type ListResources = typeof processResources.list;
type ReadResource = typeof processResources.read;

@Controller()
export class ProcessDocsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(HandbookThread) private readonly handbook: HandbookThread,
  ) {}

  @Handles(listProcesses)
  async listProcesses(request: Input<typeof listProcesses>): Promise<Output<typeof listProcesses>> {
    const { documents, ...page } = await this.list('processes', request);
    return { processes: documents, ...page };
  }

  @Handles(listChecklists)
  async listChecklists(request: Input<typeof listChecklists>): Promise<Output<typeof listChecklists>> {
    const { documents, ...page } = await this.list('checklists', request);
    return { checklists: documents, ...page };
  }

  @Handles(getProcess)
  getProcess(request: Input<Get>): Promise<Output<Get>> {
    return this.get('processes', request);
  }

  @Handles(getChecklist)
  getChecklist(request: Input<Get>): Promise<Output<Get>> {
    return this.get('checklists', request);
  }

  @Handles(searchProcesses)
  search(request: Input<typeof searchProcesses>): Promise<Output<typeof searchProcesses>> {
    this.checkLength(request.query);
    return this.handbook.call('search', request);
  }

  @Handles(agentsContext.read)
  async agentsContext(): Promise<Output<ReadResource>> {
    return { text: await readAgentsContext(this.settings) };
  }

  @Handles(processResources.list)
  listProcessResources({ cursor }: Input<ListResources>): Promise<Output<ListResources>> {
    return this.handbook.call('listResources', { kind: 'processes', cursor });
  }

  @Handles(checklistResources.list)
  listChecklistResources({ cursor }: Input<ListResources>): Promise<Output<ListResources>> {
    return this.handbook.call('listResources', { kind: 'checklists', cursor });
  }

  @Handles(processResources.read)
  readProcessResource({ name }: Input<ReadResource>): Promise<Output<ReadResource>> {
    return this.readResource('processes', name);
  }

  @Handles(checklistResources.read)
  readChecklistResource({ name }: Input<ReadResource>): Promise<Output<ReadResource>> {
    return this.readResource('checklists', name);
  }

  @Handles(processDocs.health)
  health(): Promise<Output<typeof processDocs.health>> {
    return this.handbook.call('health', undefined);
  }

  private list(kind: DocumentKind, request: Input<typeof listProcesses>): Promise<Page> {
    this.checkLength(request.folder ?? '');
    return this.handbook.call('list', { kind, ...request });
  }

  private get(kind: DocumentKind, request: Input<Get>): Promise<Output<Get>> {
    this.checkLength(request.name);
    this.checkLength(request.section ?? '');
    return this.handbook.call('get', { kind, ...request });
  }

  private readResource(kind: DocumentKind, name: string): Promise<Output<ReadResource>> {
    this.checkLength(name);
    return this.handbook.call('readResource', { kind, name });
  }

  private checkLength({ length }: string): void {
    enforceLimit(this.settings.limits, 'queryCharacters', length);
  }
}
