const LABELS = {
  company: /^((company|client|organi[sz]ation)( name)?|customer name)$/,
  industry: /^(industry|sector)$/,
  description: /^(description|(the |business )?problem( statement)?)$/,
  challenges: /^((key|main|current) )?(challenges?|pain ?points?)$/,
  constraints: /^((key|main) )?(constraints?|limitations)$/,
  successMeasures: /^(success ?(measures?|criteria|metrics)|measures of success|kpis|goals)$/,
} as const;

export type Field = keyof typeof LABELS;
const FIELDS = Object.keys(LABELS) as Field[];

/** Returns the field for a label such as `**Pain points**`. */
export function findField(label = ''): Field | undefined {
  const words = label
    .replace(/[*_#:\s-]+/g, ' ')
    .trim()
    .toLowerCase();
  return FIELDS.find((field) => LABELS[field].test(words));
}

export function isListField(field: Field | undefined): boolean {
  return field === 'challenges' || field === 'constraints' || field === 'successMeasures';
}
