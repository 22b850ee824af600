import { confirm, log, multiselect, select } from '@clack/prompts';
import { callToolOrThrow, type CommandContext, toPrintable } from '@groundwork/commands';
import { getServiceSettings } from '@groundwork/config';
import contextEnricher from '@groundwork/context-enricher/contract';
import {
  type Discovery,
  type DiscoverySource,
  enrichDiscovery,
  planPoc,
  updateDiscovery,
} from '@groundwork/discovery-enricher/contract';
import { Plan } from '@groundwork/poc-runner/contract';
import { formatFindings, formatIdeasTable, formatPlan, formatSkipReason } from '../renderers';
import { awaitPrompt, PROMPT_OUTPUT, promptList, promptOptional, promptScore } from './prompts';

/** One step of the interview. It saves each input immediately. */
interface Step {
  /** Whether items can be appended when the interview is resumed. */
  readonly isList?: boolean;
  isAnswered(discovery: Discovery): boolean;
  prompt(discovery: Discovery, context: CommandContext): Promise<void>;
}

const industryStep: Step = {
  isAnswered: (discovery) => discovery.industry !== undefined,
  async prompt({ id }, context) {
    await callToolOrThrow(context, updateDiscovery, {
      id,
      industry: await promptOptional('Which industry is it in?'),
    });
  },
};

function createProblemListStep(
  field: 'challenges' | 'constraints' | 'successMeasures',
  firstMessage: string,
  nextMessage: string,
): Step {
  return {
    isList: true,
    isAnswered: (discovery) => discovery[field].length > 0,
    async prompt(discovery, context) {
      for await (const item of promptList(firstMessage, nextMessage, this.isAnswered(discovery)))
        await callToolOrThrow(context, updateDiscovery, { id: discovery.id, [field]: [item] });
    },
  };
}

const enrichmentStep: Step = {
  isAnswered: ({ sourcesUsed, workIqJob }) => sourcesUsed.length > 0 && workIqJob === undefined,
  async prompt({ id, workIqJob }, context) {
    const hasWeb =
      isServiceRemote(context) ||
      getServiceSettings(context.settings, contextEnricher).web.provider !== undefined;
    const sources = await awaitPrompt(
      multiselect<DiscoverySource>({
        message: 'Gather what is known?',
        options: [
          {
            value: 'web',
            label: 'The web',
            hint: hasWeb ? 'sends only the company and industry' : 'needs web.provider in config.yaml',
          },
          { value: 'workiq', label: 'Work IQ (Microsoft 365)', hint: 'asks for your consent' },
        ],
        initialValues: [...(hasWeb ? (['web'] as const) : []), ...(workIqJob ? (['workiq'] as const) : [])],
        required: false,
        output: PROMPT_OUTPUT,
      }),
    );
    if (sources.length === 0) return;
    const enriched = toPrintable(await callToolOrThrow(context, enrichDiscovery, { id, sources }));
    for (const findings of formatFindings(enriched, context.terminal))
      log.message(findings, { output: PROMPT_OUTPUT });
    for (const skipped of enriched.skipped) log.warn(formatSkipReason(skipped), { output: PROMPT_OUTPUT });
  },
};

const ideasStep: Step = {
  isList: true,
  isAnswered: (discovery) => discovery.ideas.length > 0,
  async prompt(discovery, context) {
    const { id } = discovery;
    const mayHaveModel = isServiceRemote(context) || context.settings.model.provider !== undefined;
    let currentIdeas = discovery.ideas;
    if (
      currentIdeas.length === 0 &&
      mayHaveModel &&
      (await promptConfirmation('Have the model propose ideas?'))
    )
      currentIdeas = (await callToolOrThrow(context, planPoc, { id, rankOnly: true })).ideas;
    if (currentIdeas.length > 0)
      log.message(formatIdeasTable(toPrintable(currentIdeas), context.terminal), { output: PROMPT_OUTPUT });
    for await (const title of promptList(
      'What could a PoC try? Name an idea',
      'Another idea?',
      currentIdeas.length > 0,
    )) {
      const idea = {
        title,
        description: await promptOptional('What would it do?'),
        feasibility: await promptScore('How easy is it to build, from 1 to 10?'),
        businessValue: await promptScore('How much is it worth to the business, from 1 to 10?'),
        humanValue: await promptScore('How much would it help the people who use it, from 1 to 10?'),
      };
      await callToolOrThrow(context, planPoc, { id, ideas: [idea], rankOnly: true });
    }
  },
};

const choiceStep: Step = {
  isAnswered: (discovery) => discovery.choice !== undefined,
  async prompt({ id, ideas: rankedIdeas }, context) {
    if (rankedIdeas.length === 0) return;
    const options = rankedIdeas.map(({ title, score }) => ({
      value: title,
      label: `${score.toFixed(1)}  ${toPrintable(title)}`,
    }));
    const title = await awaitPrompt(
      select({ message: 'Which idea will you try? The best score is first', options, output: PROMPT_OUTPUT }),
    );
    const reason = await promptOptional('Why that one?');
    const planned = toPrintable(await callToolOrThrow(context, planPoc, { id, choice: title, reason }));
    for (const paragraph of formatPlan(planned, context.terminal))
      log.message(paragraph, { output: PROMPT_OUTPUT });
  },
};

function createPlanListStep(
  field: 'milestones' | 'dependencies' | 'acceptanceCriteria',
  firstMessage: string,
  nextMessage: string,
): Step {
  return {
    isList: true,
    isAnswered: ({ plan }) => (plan?.[field].length ?? 0) > 0,
    async prompt(discovery, context) {
      if (!discovery.choice) return;
      const items = [...(discovery.plan?.[field] ?? [])];
      for await (const item of promptList(firstMessage, nextMessage, items.length > 0)) {
        items.push(item);
        await updatePlan(discovery, { [field]: items }, context);
      }
    },
  };
}

const architectureStep: Step = {
  isAnswered: ({ plan }) => Boolean(plan?.architectureNotes),
  async prompt(discovery, context) {
    const architectureNotes =
      discovery.choice && (await promptOptional('How should it be built? Name the language'));
    if (architectureNotes) await updatePlan(discovery, { architectureNotes }, context);
  },
};

export const STEPS: readonly Step[] = [
  industryStep,
  createProblemListStep('challenges', 'What hurts today? Name a challenge', 'Another challenge?'),
  createProblemListStep(
    'constraints',
    'What must a solution respect? Name a constraint',
    'Another constraint?',
  ),
  createProblemListStep(
    'successMeasures',
    'How will you know that it worked? Name a measure',
    'Another measure?',
  ),
  enrichmentStep,
  ideasStep,
  choiceStep,
  createPlanListStep('milestones', 'Now the plan. What is its first milestone?', 'Another milestone?'),
  architectureStep,
  createPlanListStep(
    'dependencies',
    'What does it depend on? Name a library or service',
    'Another dependency?',
  ),
  createPlanListStep(
    'acceptanceCriteria',
    'What must its tests show? Name a criterion',
    'Another criterion?',
  ),
];

async function updatePlan(
  { id, plan, choice: chosen }: Discovery,
  change: Partial<Plan>,
  context: CommandContext,
): Promise<void> {
  await callToolOrThrow(context, planPoc, {
    id,
    plan: Plan.parse({ title: chosen?.title, ...plan, ...change }),
  });
}

function promptConfirmation(message: string): Promise<boolean> {
  return awaitPrompt(confirm({ message, output: PROMPT_OUTPUT }));
}

/** If true, the local settings do not describe the service's providers. */
function isServiceRemote({ flags, settings }: CommandContext): boolean {
  return (flags.url ?? settings.natsUrl) !== undefined;
}
