import { GroundworkError } from '@groundwork/contracts';

/** An error includes only the line number, because the line may contain a password. */
export async function parseYaml(text: string, file: string): Promise<unknown> {
  const { parse, YAMLError } = await import('yaml');
  try {
    return parse(text.replace(/\r\n?/g, '\n'), { merge: true, uniqueKeys: false, logLevel: 'error' });
  } catch (error) {
    const line = error instanceof YAMLError ? error.linePos?.[0].line : undefined;
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `${file}${line ? `:${line}` : ''} cannot be read as YAML.`,
      suggestion: 'Correct the file.',
    });
  }
}
