import { readRecord } from './decision-record';

const BODY =
  '\n## Context\n\nJobs pile up.\n\n## Decision\n\nWe will use a queue.\n\n## Consequences\n\nOne more part.\n';
const parseRecord = (text, file = 'docs/adr/0003-queue.md') => readRecord(file, text);

describe('status and date', () => {
  it.each([
    ['a heading', '# Queue\n\nDate: 2024-03-01\n\n## Status\n\nAccepted\n'],
    ['headings', '# Queue\n\n## Date\n\n1 March 2024\n\n## Status:\n\n✅ **ACCEPTED**\n'],
    ['one heading', '# Queue\n\n## Status: Approved\n\nDate: March 1st, 2024\n'],
    ['bullets', '# Queue\n\n* Status: accepted <!-- or rejected -->\n* Date: 2024-03-01\n'],
    ['bold labels', '# Queue\n\n**Status:** Accepted\n\n- **Date**: 2024/03/01\n'],
    ['front matter', '---\nstatus: "accepted"\ndate: 2024-03-01\n---\n# Queue\n'],
    ['invalid front matter', '---\ntitle: a: b\nstatus: accepted\ndate: 2024-03-01\n---\n# Queue\n'],
    ['table rows', '# Queue\n\n| Status | Accepted |\n|---|---|\n| Date | 2024-03-01 |\n'],
    ['table columns', '# Queue\n\n| Status | Date |\n|---|---|\n| Accepted | 2024-03-01 |\n'],
    ['CRLF lines', '# Queue\r\n\r\n- Status: accepted\r\n- Date: 2024-03-01\r\n'],
  ])('are read from %s', (_form, head) => {
    expect(parseRecord(head + BODY)).toMatchObject({
      title: 'Queue',
      status: 'accepted',
      date: '2024-03-01',
    });
  });

  it.each([
    ['Accepted\n\nSuperseded by ADR-4', 'superseded'],
    ['Superceded by [4. Rejected ideas](0004-x.md)', 'superseded'],
    ['Accepted; supersedes ADR-1', 'accepted'],
    ['Accepted\n\nSupersedes [2. Retries, deprecated calls](0002-x.md)', 'accepted'],
    ['~~Accepted~~ Deprecated', 'deprecated'],
    ['2023-01-01 Proposed\n2023-02-01 Accepted', 'accepted'],
    ['Not accepted', 'rejected'],
    ['Partly superseded', 'partly superseded'],
    ['On hold', 'on hold'],
    ['', 'unknown'],
    ['- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated', 'accepted'],
    ['- [x] Proposed\n- [X] Accepted\n- [ ] Superseded by ADR-9', 'accepted'],
    ['[ ] Proposed [ ] Accepted [x] Rejected', 'rejected'],
    ['☐ Proposed ☑ Accepted ☐ Rejected', 'accepted'],
    ['( ) Draft (x) Proposed ( ) Accepted', 'proposed'],
    ['- [ ] Proposed\n- [ ] Accepted', 'unknown'],
    ['Proposed | **Accepted** | Deprecated', 'accepted'],
    ['_Proposed_ / Accepted / Rejected', 'proposed'],
    ['proposed | ACCEPTED | superseded by ADR-9', 'accepted'],
    ['Proposed, <u>Accepted</u>, Deprecated', 'accepted'],
    ['- Proposed\n- `Accepted`\n- Deprecated', 'accepted'],
    ['Proposed | [Accepted] | Deprecated', 'accepted'],
    ['Proposed | Accepted ✅ | Deprecated', 'accepted'],
    ['~~Proposed~~ | Accepted | <del>Deprecated</del>', 'accepted'],
    ['Proposed | **Accepted** | Rejected\n\nDeprecated since the move', 'deprecated'],
    ['Proposed | Accepted | Deprecated', 'unknown'],
    ['{proposed | accepted | superseded by ADR-9}', 'unknown'],
    ['Proposed, Accepted, Rejected', 'unknown'],
    ['Accepted or rejected', 'unknown'],
    ['Accepted\n\nRejected', 'unknown'],
    ['Accepted?', 'unknown'],
    ['TBD', 'unknown'],
    ['| Proposed | Accepted |\n|---|---|\n| | x |', 'unknown'],
    ['No longer accepted', 'deprecated'],
    ['Accepted / Implemented', 'accepted'],
    ['Draft → Proposed → Accepted', 'accepted'],
    ['**Accepted**\n\nSuperseded by ADR-4', 'superseded'],
    ['Accepted, later superseded by ADR-4', 'superseded'],
    ['Superseded in May 2024 by ADR-4', 'superseded'],
    ['Accepted (2024-03-01)\nRejected (2023-01-01)', 'accepted'],
    ['Accepted\n\nMay be superseded by ADR-0001 later', 'accepted'],
    ['Accepted\n\nSuperseded by: N/A', 'accepted'],
    ['Accepted\n\n**Superseded by:**', 'accepted'],
    ['Accepted; deprecated once version 2 ships', 'accepted'],
    ['Accepted\n\nRejected alternatives are below.', 'accepted'],
    ['Proposed\n\nApproved by: TBD', 'proposed'],
    ['Proposed (accepted if the pilot passes)', 'proposed'],
    ['Not yet accepted', 'proposed'],
  ])('reads the status %j as %s', (rawStatus, status) => {
    expect(parseRecord(`# Queue\n\n## Status\n\n${rawStatus}\n${BODY}`).status).toBe(status);
  });

  it.each([
    ['a list under a label', '**Status:**\n\n- [ ] Proposed\n- [x] Accepted\n'],
    ['a table cell', '| Status | Proposed \\| **Accepted** \\| Rejected |\n|---|---|\n'],
    ['front matter', '---\nstatus: "~~proposed~~ accepted"\n---\n'],
  ])('reads the marked status from %s', (_form, head) => {
    expect(parseRecord(head + BODY).status).toBe('accepted');
  });

  it.each([
    ['Accepted\n\nMay be superseded by ADR-0001 later', []],
    ['Accepted. It will be replaced by ADR-1.', []],
    ['Accepted, not superseded by ADR-1', []],
    ['Accepted\n\nSuperseded by ADR-1 if that is approved', []],
    ['- [x] Accepted\n- [ ] Superseded by ADR-1', []],
    ['Proposed | **Accepted** | Superseded by ADR-1', []],
    ['Supersedes ADR-2, which was replaced by ADR-1', ['supersedes']],
    ['Accepted in May 2023, superseded by ADR-1', ['supersededBy']],
    ['- [ ] Accepted\n- [x] Superseded by ADR-1', ['supersededBy']],
  ])('reads from the status %j the relations %j', (rawStatus, expected) => {
    const { references } = parseRecord(`# Queue\n\n## Status\n\n${rawStatus}\n${BODY}`);
    const relations = new Set(references.map(({ relation }) => relation)).difference(new Set(['links']));
    expect([...relations]).toEqual(expected);
  });

  it('ignores a status in a code block', () => {
    expect(parseRecord(`# Queue\n\n\`\`\`\nStatus: rejected\n\`\`\`\n${BODY}`).status).toBe('unknown');
  });

  it('reads the date from the file name, and keeps an ambiguous date unchanged', () => {
    expect(parseRecord(`# Q${BODY}`, 'adr/20240301-q.md')).toMatchObject({
      date: '2024-03-01',
      number: undefined,
    });
    expect(parseRecord(`# Q\nDate: 01/02/2024${BODY}`).date).toBe('01/02/2024');
  });
});

describe('which files are records', () => {
  it.each([
    'notes/queue.md',
    'doc/architecture/decisions/0007-email-template.md',
    'docs/decisions/0003-queue/README.md',
    'design/ADR-12.MD',
    'e2e-tests/docs/adr/0001-queue.md',
  ])('includes %s', (file) => {
    expect(parseRecord(`# Queue${BODY}`, file)).toBeDefined();
  });

  it.each([
    'docs/adr/template.md',
    'docs/adr/0000-template.md',
    'docs/adr/adr-template-bare.md',
    'docs/adr/README.md',
    'test/fixtures/adr/0001-queue.md',
    'core/integration-tests/project/docs/adr/0001-queue.md',
  ])('excludes %s', (file) => {
    expect(parseRecord(`# Queue\n\nStatus: accepted${BODY}`, file)).toBeUndefined();
  });

  it.each([
    ['a template under another name', `# {short title}${BODY}`, 'docs/adr/new.md'],
    ['a numbered guide', '# Install\n\nRun it.', 'docs/01-install.md'],
    ['a page on decision trees', '# Trees\n\nStatus: draft\n\n## Decision trees\n', 'docs/trees.md'],
  ])('excludes %s', (_what, text, file) => {
    expect(parseRecord(text, file)).toBeUndefined();
  });
});

it('uses the file name as the title when the first heading is a section heading', () => {
  expect(parseRecord('## Context and Problem Statement\n\nJobs pile up.').title).toBe('0003 queue');
});

it('finds the files and technologies that a record names', () => {
  const { files, technologies } = parseRecord(`# Use NATS for jobs

## Decision

We run jobs on JetStream and not on Kafka, as Ada Byron advised. Jobs are in \`src/jobs/\` and/or lib/retry.ts,
built by [the script](../../tools/build.sh) for Next.js. See https://example.com/a/b.ts and \`/api/v1/jobs\`.
`);
  expect(files).toEqual(['tools/build.sh', 'src/jobs', 'lib/retry.ts']);
  expect(technologies).toEqual(['NATS', 'JetStream', 'Kafka', 'Next.js']);
});

it('masks secrets in the title and the body', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const { title, text } = parseRecord(`# Use ${token}${BODY}\nThe token is ${token}.`);
  expect(`${title} ${text.markdown.body}`).not.toContain(token);
});

it('reads only the start of a very long record', () => {
  const record = parseRecord(
    `# Queue\n${BODY}See \`src/early.ts\`.\n${'More.\n'.repeat(40_000)}See \`src/late.ts\`.`,
  );
  expect(record.files).toEqual(['src/early.ts']);
});
