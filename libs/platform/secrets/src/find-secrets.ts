import { findAssignedSecrets } from './assigned-secrets';
import { isDummySecret } from './dummy-values';
import { findPositionalSecrets } from './positional-secrets';
import { mergeSecrets, type Secret } from './secret';
import { findBlockSecrets } from './secret-blocks';
import { isSecretFile } from './secret-files';
import { getSyntax } from './text-context';
import { findTokens } from './token-formats';
import { findUnnamedSecrets } from './unnamed-secrets';

/**
 * Returns sorted, non-overlapping secrets. `file` is the text's path, if any, and selects the syntax: code or
 * settings.
 */
export function findSecrets(text: string, file?: string): Secret[] {
  return mergeSecrets([...findBlockSecrets(text, file), ...findInlineSecrets(text, file)]);
}

/** The secrets that a few lines of context identify. They are unsorted, and may overlap. */
export function findInlineSecrets(text: string, file?: string): Secret[] {
  const secrets = [
    ...findTokens(text),
    ...findPositionalSecrets(text),
    ...findAssignedSecrets(text, getSyntax(file)),
    ...findUnnamedSecrets(text, file),
  ];
  // In process output, which has no `file`, and in a file such as `.env`, even a placeholder word is a real
  // password.
  return file === undefined || isSecretFile(file)
    ? secrets
    : secrets.filter((secret) => !isDummySecret(text, secret, file));
}
