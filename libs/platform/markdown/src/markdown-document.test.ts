import * as fc from 'fast-check';
import { MarkdownDocument } from './markdown-document';

const parseMarkdown = (text) => new MarkdownDocument(text);

describe('the title', () => {
  it.each([
    ['front matter', '---\ntitle: Stated\n---\n# Heading', 'Stated'],
    ['a key in capitals', '---\nTitle: Stated\n---\n', 'Stated'],
    ['a blank title', '---\ntitle:\n---\n# Heading', 'Heading'],
    ['a comment in a code fence', '```sh\n# comment\n```\n# Real', 'Real'],
    ['an HTML comment', '<!--\n# Old\n-->\n# Real', 'Real'],
    ['a quoted heading', '> # Quoted\n\n# Real', 'Real'],
    ['an underlined quote', 'Text\n> Quoted\n===\n\n> More\n===\n# Real', 'Real'],
    ['a no-break space after its mark', '#\u00a0Pasted\u00a0text', 'Pasted text'],
    ['an underline', 'Underlined\n===\n', 'Underlined'],
    ['markup', '# The `main` *branch* [rules](x.md) &amp; more {#rules}', 'The main branch rules & more'],
    [
      'an HTML heading',
      '<div>\n<h1 align="center">\n  <img src="a.png"><br>Our <b>way</b>\n</h1></div>\n\n# Later',
      'Our way',
    ],
    ['an HTML heading in a comment', '<!-- <h1>Old</h1> -->\n# Real', 'Real'],
    ['an HTML heading that is only a logo', '<h1><img src="a.png"></h1>\n\n# Real', 'Real'],
    ['a late heading', `${'- item\n'.repeat(100)}\n# Late`, 'Late'],
    ['a date', '---\ntitle: 2026-05-26\n---', '2026-05-26'],
    ['a number', '---\ntitle: 1.10\n---', '1.10'],
    ['a TOML date', '+++\ntitle = 2026-05-26\n+++', '2026-05-26'],
    ['no top heading', 'Text\n\n## Second', undefined],
  ])('with %s', (_case, text, title) => expect(parseMarkdown(text).title).toBe(title));
});

describe('front matter', () => {
  it('gives every value as text', () => {
    const { fields, body, bodyLine } = parseMarkdown(
      '---\nname: 404\ntags: [a, b]\nowner: {team: ops}\n---\nText',
    );
    expect(Object.fromEntries(fields)).toEqual({ name: '404', tags: 'a, b', owner: 'ops' });
    expect([body, bodyLine]).toEqual(['Text', 6]);
  });

  it('may be empty', () =>
    expect(parseMarkdown('---\n---\nText')).toMatchObject({ body: 'Text', warning: undefined }));

  it.each([
    ['---\ntitle: Release: hotfix\n---\nText', /not valid YAML.*line 2/],
    ['---\ntitle: Open\n\nText', /never closed/],
    ['---\n**Draft**\n---\nText', /not valid YAML/],
    ['---\nJust a sentence\n---\nText', /no keys/],
    ['+++\ntitle = \n+++\nText', /not valid TOML/],
    ['---js\n{ title: process.exit(1) }\n---\nText', /"---js"/],
    [`---\na: ${'x'.repeat(70_000)}\n---\nText`, /characters long/],
  ])('is treated as body text when it cannot be parsed (%#)', (text, warning) => {
    const document = parseMarkdown(text);
    expect(document).toMatchObject({ body: text, title: undefined, headings: [] });
    expect(document.warning).toMatch(warning);
  });

  it('handles a value that contains itself', () => {
    expect(parseMarkdown('---\na: &a [x, *a]\n---').getField('a')).toBe('x, x, x');
  });
});

describe('sections', () => {
  const text = '---\na: b\n---\n# Top\n## One\n1\n### Inner\n\nTwo\n---\n2\n## One\nagain';

  it.each(['\n', '\r\n', '\r'])('have the line numbers of the file, with %j between lines', (ending) => {
    expect(parseMarkdown(text.replaceAll('\n', ending)).headings.map(Object.values)).toEqual([
      [1, 'Top', 4],
      [2, 'One', 5],
      [3, 'Inner', 7],
      [2, 'Two', 9],
      [2, 'One', 12],
    ]);
  });

  it('are limited to 100,000 headings', () =>
    expect(parseMarkdown('# A\n'.repeat(100_002)).headings.length).toBe(100_000));

  it('are limited to the first million lines', () =>
    expect(parseMarkdown(`${'\n'.repeat(999_999)}# Last\n# Past`).headings).toMatchObject([
      { text: 'Last' },
    ]));

  it('are found after any number of quotes', () =>
    expect(parseMarkdown(`${'> # A\nb\n'.repeat(100_000)}# End`).headings).toMatchObject([{ text: 'End' }]));

  it('end at the next heading of the same or a higher level', () => {
    expect(parseMarkdown(text).extractSections(({ text }) => text === 'One')).toEqual([
      '## One\n1\n### Inner\n',
      '## One\nagain',
    ]);
  });
});

it('reads any mix of markup, and loses no text', async () => {
  const line = fc.constantFrom(
    '---',
    '+++',
    '# A',
    '===',
    '```',
    '- x',
    '  - y',
    '> q',
    'a: b',
    '',
    '|a|b|',
    '|-|-|',
  );
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), (lines) => {
      const document = parseMarkdown(lines.join('\n'));
      expect(document.body).toBe(lines.slice(document.bodyLine - 1).join('\n'));
      for (const heading of document.headings) expect(lines[heading.line - 1]).not.toBe('');
    }),
    { seed: 1, numRuns: 300 },
  );
});
