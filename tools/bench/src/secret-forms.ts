import { readFileSync } from 'node:fs';
import { maskSecrets } from '@groundwork/secrets';
import * as z from 'zod';

const SecretForm = z.object({
  form: z.string(),
  path: z.string(),
  /** Holds `{{SECRET}}` wherever the secret goes. */
  text: z.string().includes('{{SECRET}}'),
  /** In pieces, so that scanners do not take the file for a leak. */
  secret: z.array(z.string()).transform((pieces) => pieces.join('')),
});
export type SecretForm = z.infer<typeof SecretForm>;

const LEAKED_RUN_LENGTH = 6;
/** The lines that delimit a key are the same in every key. */
const PEM_BOUNDARY = /-----(?:BEGIN|END) [A-Z\d ]+-----/;

/** Reads a file with one JSON object a line. */
export function readSecretForms(file: string): SecretForm[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => SecretForm.parse(JSON.parse(line)));
}

/** Whether masking leaves no run of 6 characters of the secret, other than runs that the text around it holds too. */
export function isFormMasked({ path, text, secret }: SecretForm): boolean {
  const masked = maskSecrets(
    text.replaceAll('{{SECRET}}', () => secret),
    { file: path },
  ).replaceAll('[secret]', '\0');
  const runs = secret.split(PEM_BOUNDARY).flatMap((part) => {
    const length = Math.min(LEAKED_RUN_LENGTH, secret.length);
    return Array.from({ length: part.length - length + 1 }, (_, start) => part.slice(start, start + length));
  });
  return runs.every((run) => !masked.includes(run) || text.includes(run) || run.trim() === '');
}
