import type { Plan } from '@groundwork/poc-runner/contract';

interface PlanInput {
  readonly goal?: string;
  readonly plan?: Plan;
  readonly constraints?: readonly string[];
}

export function formatPlanMarkdown({ goal, plan, constraints }: PlanInput): string {
  const formatList = (items: readonly string[] = []): string =>
    items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');
  const sections = Object.entries({
    Architecture: plan?.architectureNotes,
    Dependencies: formatList(plan?.dependencies),
    Milestones: formatList(plan?.milestones),
    'Acceptance criteria': formatList(plan?.acceptanceCriteria),
    Constraints: formatList(constraints),
  }).flatMap(([heading, text]) => (text ? [`## ${heading}`, text] : []));
  return `${[`# ${plan?.title ?? 'Plan'}`, goal, ...sections].filter(Boolean).join('\n\n')}\n`;
}
