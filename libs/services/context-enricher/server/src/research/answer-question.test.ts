import { createConfigSchema } from '@groundwork/config';
import manifest from '@groundwork/context-enricher/contract';
import { getResultBytes, GroundworkError } from '@groundwork/contracts';
import { createLogger } from '@groundwork/telemetry';
import * as fc from 'fast-check';
import { answerQuestion } from './answer-question';
import { checkSources } from './check-sources';

const createContext = (signal = new AbortController().signal) => ({
  signal,
  traceId: 't',
  progress: () => undefined,
  log: createLogger('silent'),
});
const createEvidence = (source, path, excerpt = 'some text') => ({
  source,
  path,
  startLine: 1,
  endLine: excerpt.split('\n').length,
  excerpt,
});
const createSource = (name, confidence, paths, more = {}) => ({
  name,
  query: async () => ({ confidence, evidence: paths.map((path) => createEvidence(name, path)), ...more }),
});
const createFailingSource = (name, error) => ({
  name,
  query: () => Promise.reject(error),
  health: () => Promise.reject(error),
});
const createHangingSource = (name) => ({
  name,
  query: () => new Promise(() => undefined),
  health: () => new Promise(() => undefined),
});
const runResearch = (sources, request = {}, config = {}, context = createContext()) =>
  answerQuestion(
    { question: 'where is it?', root: '/', limit: 6, ...request },
    sources,
    { ...createConfigSchema({ services: [manifest] }).parse(config), services: [manifest] },
    context,
  );
const getPaths = ({ evidence }) => evidence.map(({ path }) => path);

const FILES = ['a', 'b', 'c', 'd', 'e', 'f'];
const NOT_SET = new GroundworkError({ code: 'NOT_CONFIGURED', message: 'Not set.', suggestion: 'Set it.' });

describe('the order of evidence', () => {
  it.each([
    ['Where are jobs retried?', 0.9, 0.5, ['a', 'b', 'c', 'd', 'e', 'adr']],
    ['Where are jobs retried?', 0.3, 0.5, ['a', 'b', 'c', 'd', 'e', 'adr']],
    ['Why are jobs retried?', 0.9, 0.5, ['adr', 'a', 'b', 'c', 'd', 'e']],
    ['Why are jobs retried?', 0.9, 0.2, FILES],
    ['Are jobs retried?', 0.5, 0.8, ['adr', 'a', 'b', 'c', 'd', 'e']],
  ])('for "%s", with the files at %d and the graph at %d', async (question, files, graph, paths) => {
    const sources = [createSource('files', files, FILES), createSource('graph', graph, ['adr'])];
    expect(getPaths(await runResearch(sources, { question }))).toEqual(paths);
  });

  it('puts the environment first when it is confident of an open question', async () => {
    const sources = [createSource('files', 0.9, FILES), createSource('environment', 0.8, ['pods'])];
    expect(getPaths(await runResearch(sources, { question: 'What is running?' }))[0]).toBe('pods');
  });

  it('marks a superseded record that only the files cite, and puts its successor before it', async () => {
    const getDecisionStatus = (path) =>
      path === 'old' ? { note: 'superseded', successors: [createEvidence('graph', 'new')] } : undefined;
    const { evidence } = await runResearch([
      createSource('files', 0.9, ['old', 'a', 'new']),
      createSource('graph', 0, [], { getDecisionStatus }),
    ]);
    expect(evidence).toMatchObject([{ path: 'new' }, { path: 'old', note: 'superseded' }, { path: 'a' }]);
  });
});

describe('the summary', () => {
  it('quotes the source that gave the confidence', async () => {
    const answer = await runResearch(
      [createSource('files', 0.9, ['a']), createSource('graph', 0.4, ['adr'])],
      {
        question: 'Why?',
      },
    );
    expect(answer.summary).toBe('a:1: “some text”');
    expect(answer.nextSteps).toContainEqual(expect.stringContaining('No decision record'));
  });

  it('suggests the closest match when every word is known', async () => {
    expect((await runResearch([createSource('files', 0.4, ['a'])])).nextSteps[0]).toMatch(
      /^Read a:1, which may/,
    );
  });

  it('reports that nothing answers, with the words that no source contains', async () => {
    const sources = [
      createSource('files', 0.3, ['a'], { unmatchedWords: ['chose', 'redis'] }),
      createSource('graph', 0, [], { unmatchedWords: ['redis', 'cache'] }),
    ];
    expect(await runResearch(sources)).toMatchObject({
      summary: expect.stringMatching(/^Nothing in the project clearly answers/),
      unmatchedWords: ['redis'],
    });
  });
});

describe('the web', () => {
  it.each([
    [0.3, true, {}, true, false],
    [0.3, false, { webSearch: true }, false, true],
    [0.3, true, { webSearch: false }, false, true],
    [0.6, true, {}, false, false],
    [0.7, true, { confidenceThreshold: 0.9 }, true, false],
  ])(
    'at confidence %d, with the fallback %s and %j, is queried: %s',
    async (local, webFallback, request, isAsked, needsWebSearch) => {
      const sources = [createSource('files', local, FILES), createSource('web', 1, ['page'])];
      const answer = await runResearch(sources, request, { research: { webFallback } });
      expect(getPaths(answer).includes('page')).toBe(isAsked);
      expect(answer.sources.at(-1).status).toBe(isAsked ? 'answered' : 'skipped');
      expect(answer.needsWebSearch).toBe(needsWebSearch);
    },
  );

  it.each([{ name: 'web', query: async () => undefined }, createFailingSource('web', NOT_SET)])(
    'is still needed when it could not be searched',
    async (web) => {
      const answer = await runResearch(
        [createSource('files', 0.3, FILES), web],
        {},
        { research: { webFallback: true } },
      );
      expect(answer).toMatchObject({ needsWebSearch: true, confidence: 0.3 });
    },
  );
});

describe('a source that fails or times out', () => {
  const sources = [
    { ...createSource('files', 0.8, ['a']), health: async () => [{ name: 'files', status: 'ok' }] },
    createFailingSource('graph', new Error('/private/path')),
    createHangingSource('environment'),
  ];
  const config = { limits: { querySeconds: 0.05 } };

  it('does not affect other sources, and is reported without the text of an unexpected error', async () => {
    const answer = await runResearch(sources, {}, config);
    expect(answer).toMatchObject({ confidence: 0.8, evidence: [{ path: 'a' }] });
    expect(answer.sources.map(({ error }) => error?.code)).toEqual([
      undefined,
      'INTERNAL_ERROR',
      'TIMEOUT',
      undefined,
    ]);
    expect(JSON.stringify(answer)).not.toContain('/private');
  });

  it('does not hide the health of other sources', async () => {
    const checks = await checkSources(sources, config.limits, createContext());
    expect(checks.map(({ status }) => status)).toEqual(['ok', 'failed', 'warning']);
  });

  const indexing = {
    name: 'files',
    query: (_, { progress }) => {
      progress({ progress: 2000, total: 6001, message: 'Indexing' });
      return new Promise(() => undefined);
    },
  };

  it.each([
    [0, []],
    [0.3, ['adr']],
    [0.9, ['adr']],
  ])('is named in the summary with its progress, beside a source at %d', async (confidence, paths) => {
    const graph = createSource('graph', confidence, paths, { unmatchedWords: ['walrus'] });
    const answer = await runResearch([indexing, graph], {}, config);
    expect(answer).toMatchObject({
      summary: expect.stringMatching(/^The files were not searched\..* Indexing: 2,000 of 6,001 done\./),
      unmatchedWords: [],
      needsWebSearch: false,
    });
    expect(JSON.stringify(answer)).not.toMatch(/Nothing|other words|may not have/);
  });

  it('reports its progress in the error when every source fails', async () => {
    await expect(runResearch([indexing], {}, config)).rejects.toMatchObject({
      code: 'TIMEOUT',
      message: expect.stringMatching(/^The files were not searched\..*2,000 of 6,001/),
    });
  });

  it.each([
    ['graph', 0, /^The decision records were not searched\. Not set\./],
    ['graph', 0.9, /^The decision records were not searched\. Not set\./],
    ['environment', 0.3, /^The environment was not inspected\. Not set\./],
  ])('never implies absence when the %s fails, with the files at %d', async (name, confidence, summary) => {
    const files = createSource('files', confidence, confidence > 0 ? ['a'] : [], {
      unmatchedWords: ['walrus'],
    });
    const answer = await runResearch([files, createFailingSource(name, NOT_SET)], { question: 'Why?' });
    expect(answer).toMatchObject({ summary: expect.stringMatching(summary), unmatchedWords: [] });
    expect(JSON.stringify(answer)).not.toMatch(/Nothing|No decision record/);
  });

  it('fails the call when every source fails', async () => {
    await expect(runResearch([createFailingSource('files', NOT_SET)])).rejects.toMatchObject({
      code: 'NOT_CONFIGURED',
    });
  });

  it('is abandoned immediately when the call is cancelled', async () => {
    const cancellation = new AbortController();
    const answer = runResearch([createHangingSource('files')], {}, {}, createContext(cancellation.signal));
    cancellation.abort(NOT_SET);
    await expect(answer).rejects.toBe(NOT_SET);
  });
});

describe('the size', () => {
  const createExcerptSources = (excerpts) => [
    {
      name: 'files',
      query: async () => ({
        confidence: 0.9,
        evidence: excerpts.map((text, n) => createEvidence('files', `${n}`, text)),
      }),
    },
  ];

  it('is within the budget whatever the text, with every citation still exact', async () => {
    const line = fc
      .tuple(fc.constantFrom('x ', '"\\', '語', '😀', '\t', ''), fc.nat(400))
      .map(([text, n]) => text.repeat(n));
    const excerpt = fc.array(line, { minLength: 1, maxLength: 30, size: 'max' });
    await fc.assert(
      fc.property(fc.array(excerpt, { minLength: 6, maxLength: 6 }), async (texts) => {
        const answer = await runResearch(createExcerptSources(texts.map((lines) => lines.join('\n'))));
        expect(getResultBytes(answer)).toBeLessThanOrEqual(11_500);
        expect(answer.evidence).toHaveLength(6);
        for (const { path, startLine, endLine, excerpt } of answer.evidence) {
          const cited = texts[path].slice(startLine - 1, endLine).join('\n');
          expect(excerpt.endsWith('…') ? `${cited.slice(0, excerpt.length - 1)}…` : cited).toBe(excerpt);
        }
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it("keeps the lines that contain the question's words", async () => {
    const filler = 'const other = 1;\n'.repeat(400);
    const answer = await runResearch(createExcerptSources([`${filler}verifyWebhook();\n${filler}`]), {
      question: 'verify webhooks',
    });
    expect(answer.evidence[0].excerpt).toContain('verifyWebhook');
  });
});
