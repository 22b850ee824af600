import { requireConsent } from '@groundwork/calls';
import type { Input, Output } from '@groundwork/contracts';
import {
  deleteDiscovery,
  getDiscovery,
  listDiscoveries,
  startDiscovery,
  updateDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { type CallContext, Handles, STORE } from '@groundwork/host';
import type { Store } from '@groundwork/store';
import { Controller, Inject } from '@nestjs/common';
import { removeWorkIqFindings } from '../enrich/findings';
import { WorkIqJobs } from '../enrich/work-iq-jobs';
import { Discoveries } from './discoveries';
import { editProblem } from './edit-problem';
import { getStage, toDiscoveryView } from './view';

@Controller()
export class RecordsController {
  constructor(
    @Inject(Discoveries) private readonly discoveries: Discoveries,
    @Inject(WorkIqJobs) private readonly jobs: WorkIqJobs,
    @Inject(STORE) private readonly store: Store,
  ) {}

  @Handles(startDiscovery)
  async start(
    problem: Input<typeof startDiscovery>,
    { caller }: CallContext,
  ): Promise<Output<typeof startDiscovery>> {
    return toDiscoveryView(
      await this.discoveries.create(caller, problem.company, (emptyRecord) =>
        editProblem(emptyRecord, problem),
      ),
      caller,
    );
  }

  @Handles(updateDiscovery)
  async update(
    { id, withdrawConsent, ...edit }: Input<typeof updateDiscovery>,
    { caller }: CallContext,
  ): Promise<Output<typeof updateDiscovery>> {
    const record = await this.discoveries.update(caller, id, (latest) => ({
      ...editProblem(latest, edit),
      ...(withdrawConsent && removeWorkIqFindings(latest)),
    }));
    if (withdrawConsent) await this.cancelJobAndScrub(id);
    return toDiscoveryView(record, caller);
  }

  @Handles(getDiscovery)
  async get(
    { id }: Input<typeof getDiscovery>,
    { caller }: CallContext,
  ): Promise<Output<typeof getDiscovery>> {
    // Read the job status first, so that a job that finishes between the two reads is not shown as finished
    // without its findings.
    const jobStatus = await this.jobs.getStatus(id);
    return toDiscoveryView(await this.discoveries.get(caller, id), caller, jobStatus);
  }

  @Handles(listDiscoveries)
  async list(
    _: Input<typeof listDiscoveries>,
    { caller }: CallContext,
  ): Promise<Output<typeof listDiscoveries>> {
    const discoveries = (await this.discoveries.list(caller)).map((record) => ({
      ...record,
      stage: getStage(record),
    }));
    return { discoveries, total: discoveries.length };
  }

  @Handles(deleteDiscovery)
  async delete(
    { id }: Input<typeof deleteDiscovery>,
    { caller, ask }: CallContext,
  ): Promise<Output<typeof deleteDiscovery>> {
    await this.discoveries.delete(caller, id, ({ company, project }) => {
      const projectNote = project ? ` The project ${project.name} stays.` : '';
      const message = `This deletes the discovery ${id}, about ${company}, with its findings, ideas and plan.${projectNote}`;
      return requireConsent(ask, message, 'Delete it', `groundwork discovery delete ${id}`);
    });
    await this.cancelJobAndScrub(id);
    return { id };
  }

  private async cancelJobAndScrub(id: string): Promise<void> {
    await this.jobs.cancel(id);
    await this.store.scrub();
  }
}
