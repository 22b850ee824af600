import { confirm, isCancel, multiselect, note, select, text } from '@clack/prompts';
import type { ElicitationRequest, ElicitationResult } from '@groundwork/calls';
import { toPrintable } from '@groundwork/commands';
import { roundNumbers, tryParseExactJson, validateRounded } from '@groundwork/json';
import * as z from 'zod';

const Choices = z.object({
  enum: z.array(z.string()).optional(),
  oneOf: z.array(z.object({ const: z.string(), title: z.string() })).optional(),
  anyOf: z.array(z.object({ const: z.string(), title: z.string() })).optional(),
});
const Field = Choices.extend({
  type: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
  items: Choices.optional(),
});

type FieldValue = NonNullable<ElicitationResult['content']>[string];

/** Prompts use stderr, so that stdout can be piped. */
const output = process.stderr;

/** Prompts for the fields of an elicitation request in the terminal. */
export async function promptUser(toolName: string, request: ElicitationRequest): Promise<ElicitationResult> {
  note(
    toPrintable(request.mode === 'url' ? `${request.message}\n${request.url}` : request.message),
    `${toolName} asks`,
    { output },
  );
  const [firstField, ...otherFields] =
    request.mode === 'url' ? [] : Object.entries(request.requestedSchema.properties);
  if (firstField?.[1].type === 'boolean' && otherFields.length === 0) {
    // A form with a single boolean field needs no separate prompt to accept it.
    const [name, { title = name, description }] = firstField;
    const confirmed = await confirm({
      message: toPrintable([`${title}?`, description].filter(Boolean).join(' ')),
      initialValue: false,
      output,
    });
    return isCancel(confirmed) ? { action: 'cancel' } : { action: 'accept', content: { [name]: confirmed } };
  }
  const message = request.mode === 'url' ? 'Will you open that address?' : 'Do you want to answer?';
  const accepted = await confirm({ message, initialValue: false, output });
  if (accepted !== true) return { action: isCancel(accepted) ? 'cancel' : 'decline' };
  if (request.mode === 'url') return { action: 'accept' };

  const { properties, required = [] } = request.requestedSchema;
  const content: Record<string, FieldValue> = {};
  for (const [name, schema] of Object.entries(properties)) {
    const value = await promptField(
      name,
      validateRounded(schema, (field) => Field.parse(field)),
      required.includes(name),
    );
    if (typeof value === 'symbol') return { action: 'cancel' };
    if (value !== undefined) content[name] = value;
  }
  return { action: 'accept', content };
}

async function promptField(
  name: string,
  field: z.infer<typeof Field>,
  required: boolean,
): Promise<FieldValue | symbol | undefined> {
  const message = toPrintable([field.title ?? name, field.description].filter(Boolean).join(': '));
  const choices = field.items ?? field;
  const titledChoices =
    choices.oneOf ?? choices.anyOf ?? choices.enum?.map((value) => ({ const: value, title: value }));
  const options = titledChoices?.map((choice) => ({ value: choice.const, label: toPrintable(choice.title) }));

  if (field.type === 'boolean') return confirm({ message, initialValue: field.default === true, output });
  if (options && field.items)
    return multiselect({
      message,
      options,
      required,
      initialValues: [field.default ?? []].flat().map(String),
      output,
    });
  if (options) return select({ message, options, initialValue: field.default?.toString(), output });

  const isNumeric = field.type !== 'string';
  const input = await text({
    message,
    output,
    initialValue: toPrintable(field.default?.toString() ?? ''),
    validate(value = '') {
      if (value === '') return required ? `${toPrintable(name)} is required.` : undefined;
      return isNumeric && Number.isNaN(Number(value)) ? `${toPrintable(name)} must be a number.` : undefined;
    },
  });
  if (input === '') return undefined;
  return isNumeric && typeof input === 'string' ? parseNumber(input) : input;
}

/** Keeps every digit of a JSON number. Other notations, such as `.5` and `+1`, become doubles. */
function parseNumber(input: string): number {
  const value = tryParseExactJson(input);
  return typeof roundNumbers(value) === 'number' ? (value as number) : Number(input);
}
