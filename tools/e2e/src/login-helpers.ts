import { type CliHarness, followAuthorization, type ProcessOutput } from '@groundwork/testing';

/** Runs `groundwork login`, and does what the user would in their browser. */
export async function logIn(groundwork: CliHarness, args: string[] = []): Promise<ProcessOutput> {
  const program = groundwork.start(['login', ...args]);
  await followAuthorization(await program.printed(/To sign in, open (\S+)\n/));
  return program.finished;
}

/** Returns the `secrets` that occur in `output`. */
export function findLeakedSecrets(secrets: readonly string[], output: unknown): string[] {
  const text = JSON.stringify(output);
  return secrets.filter((secret) => text.includes(secret.slice(-30)));
}
