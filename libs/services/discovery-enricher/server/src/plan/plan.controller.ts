import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import {
  type DiscoveryRecord,
  getPocBrief,
  planPoc,
  recordProject,
} from '@groundwork/discovery-enricher/contract';
import { type CallContext, Handles, SETTINGS } from '@groundwork/host';
import { getConfiguredModel, type Model } from '@groundwork/model';
import { Controller, Inject } from '@nestjs/common';
import { Discoveries } from '../records/discoveries';
import { toDiscoveryView } from '../records/view';
import type { Settings } from '../settings';
import { applyDecision, getChosenIdea, rankIdeas } from './ideas';
import { draftPlan, proposeIdeas } from './proposals';

@Controller()
export class PlanController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Discoveries) private readonly discoveries: Discoveries,
  ) {}

  @Handles(planPoc)
  async plan(
    { id, ideas = [], rankOnly, ...decision }: Input<typeof planPoc>,
    context: CallContext,
  ): Promise<Output<typeof planPoc>> {
    if (rankOnly && Object.values(decision).some(Boolean)) {
      throw new GroundworkError({
        code: 'VALIDATION_ERROR',
        message: 'rankOnly cannot be combined with choice, reason or plan.',
        suggestion: 'Omit rankOnly, or omit choice, reason and plan.',
      });
    }
    const { caller, signal, progress } = context;
    const getModel = (): Model | undefined => getConfiguredModel(this.settings);
    const before = await this.discoveries.get(caller, id);
    if (before.ideas.length + ideas.length === 0) {
      const proposalModel = getModel();
      if (!proposalModel) throw createNoIdeasError();
      progress({ progress: 1, message: `${proposalModel.name} is proposing ideas` });
      const proposed = await proposeIdeas(proposalModel, before, signal);
      await this.discoveries.update(caller, id, (latest) => ({ ideas: rankIdeas(proposed, latest.ideas) }));
    }
    const record = await this.discoveries.update(caller, id, (latest) => {
      const rankedIdeas = rankIdeas(latest.ideas, ideas);
      return {
        ideas: rankedIdeas,
        ...(!rankOnly && applyDecision({ ...latest, ideas: rankedIdeas }, decision)),
      };
    });
    const planner = rankOnly || record.plan ? undefined : getModel();
    return toDiscoveryView(planner ? await this.addDraftPlan(record, planner, context) : record, caller);
  }

  @Handles(getPocBrief)
  async getBrief(
    { id }: Input<typeof getPocBrief>,
    { caller }: CallContext,
  ): Promise<Output<typeof getPocBrief>> {
    const record = await this.discoveries.get(caller, id);
    const { title, description } = getChosenIdea(record);
    const { constraints, plan } = record;
    return { goal: [title, description].filter(Boolean).join(': '), constraints, plan };
  }

  @Handles(recordProject)
  async recordProject(
    { id, project }: Input<typeof recordProject>,
    { caller }: CallContext,
  ): Promise<Output<typeof recordProject>> {
    await this.discoveries.update(caller, id, () => ({ project }));
    return {};
  }

  /** Discards the draft if a plan or a different choice was stored concurrently. */
  private async addDraftPlan(
    record: DiscoveryRecord,
    model: Model,
    { caller, signal, progress }: CallContext,
  ): Promise<DiscoveryRecord> {
    const idea = getChosenIdea(record);
    progress({ progress: 2, message: `${model.name} is writing the plan` });
    const plan = await draftPlan(model, record, idea, signal).catch((error: unknown) => {
      if (!(error instanceof GroundworkError)) throw error;
      const message = `The ideas and the choice are stored, but no plan was written. ${error.message}`;
      throw new GroundworkError({ ...error.toPayload(), message });
    });
    return this.discoveries.update(caller, record.id, (latest) =>
      latest.plan || latest.choice?.title !== idea.title ? {} : { plan },
    );
  }
}

function createNoIdeasError(): GroundworkError {
  return new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: 'The discovery has no ideas yet, and no model is configured to propose some.',
    suggestion:
      'Pass ideas, each with a title and its feasibility, businessValue and humanValue from 1 to 10, or set model.provider in config.yaml.',
  });
}
