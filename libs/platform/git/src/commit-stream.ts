import type { Change, File } from './files';

export interface NewCommit {
  readonly message: string;
  readonly parents: readonly string[];
  /** The changes relative to the first parent. */
  readonly changes: readonly Change[];
}

export const MODES: Readonly<Record<File['kind'], string>> = {
  plain: '100644',
  executable: '100755',
  link: '120000',
};

const DRAFT_REF = 'refs/groundwork/draft';

/**
 * Builds the `git fast-import` input that writes the commit and prints its id. The final reset deletes the
 * draft ref.
 */
export function createCommitStream({ message, parents, changes }: NewCommit): Buffer {
  const chunks = [
    `commit ${DRAFT_REF}\nmark :1\n`,
    `committer Groundwork <groundwork@localhost> ${Math.floor(Date.now() / 1000)} +0000\n`,
    ...createDataCommand(Buffer.from(`${message}\n`)),
    ...parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${parent}\n`),
    ...changes.flatMap(({ path, after }) =>
      after
        ? [`M ${MODES[after.kind]} inline ${quotePath(path)}\n`, ...createDataCommand(after.content)]
        : `D ${quotePath(path)}\n`,
    ),
    `\nget-mark :1\nreset ${DRAFT_REF}\n\ndone\n`,
  ];
  return Buffer.concat(chunks.map((chunk) => (typeof chunk === 'string' ? Buffer.from(chunk) : chunk)));
}

function createDataCommand(content: Buffer): (string | Buffer)[] {
  return [`data ${content.length}\n`, content, '\n'];
}

function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
