import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { readServers, saveServer } from './server-file';

const createServerFile = (syntax, text) => ({
  path: `${createTempDirectory({ file: text })}/file`,
  syntax,
  keys: [syntax === 'toml' ? 'mcp_servers' : 'servers'],
});
const saved = (syntax, text, entry) => {
  const file = createServerFile(syntax, text);
  saveServer(file, 'g', entry);
  return readFileSync(file.path, 'utf8');
};

describe('saving a server in JSONC', () => {
  it.each([
    ['nothing', '', '{\n  "servers": {\n    "g": {\n      "command": "x"\n    }\n  }\n}\n'],
    [
      'a neighbour on one line, with its comment',
      '{\n\t"servers": {\n\t\t"a": {"url":"u"} // mine, really\n\t}\n}',
      '{\n\t"servers": {\n\t\t"a": {"url":"u"}, // mine, really\n\t\t"g": {\n\t\t\t"command": "x"\n\t\t}\n\t}\n}',
    ],
    [
      'a byte-order mark, CRLF and a trailing comma',
      '\uFEFF{\r\n "servers": {\r\n  "a": 1,\r\n },\r\n}\r\n',
      '\uFEFF{\r\n "servers": {\r\n  "a": 1,\r\n  "g": {\r\n   "command": "x"\r\n  },\r\n },\r\n}\r\n',
    ],
    [
      'an older entry',
      '{"big": 12345678901234567890, "servers": {"g": {/* why */ "command": "old"}}}',
      '{"big": 12345678901234567890, "servers": {"g": {/* why */ "command": "x"}}}',
    ],
  ])('keeps the rest of a file with %s', (_case, before, after) => {
    expect(saved('jsonc', before, { command: 'x' })).toBe(after);
  });
});

describe('saving a server in TOML', () => {
  const entry = { command: 'x', env: { A: '1' } };
  const table = '[mcp_servers.g]\ncommand = "x"\nenv = { A = "1" }\n';

  it.each([
    ['nothing', '', table],
    ['no final line break', "model = 'o' # mine", `model = 'o' # mine\n\n${table}`],
    [
      'a header inside a string',
      'a = """\n[mcp_servers.g]\n"""\n',
      `a = """\n[mcp_servers.g]\n"""\n\n${table}`,
    ],
    [
      'an older entry and CRLF',
      '[mcp_servers."g"]\r\ncommand  = "#=" # why\r\nargs = [\r\n"a",\r\n]\r\n[mcp_servers.g.env]\r\n\r\n# next\r\n[b]\r\n',
      '[mcp_servers."g"]\r\ncommand  = "x" # why\r\n[mcp_servers.g.env]\r\nA = "1"\r\n\r\n# next\r\n[b]\r\n',
    ],
    [
      'dotted keys',
      '[mcp_servers]\ng.command = "x"\n[b]\n',
      '[mcp_servers]\ng.command = "x"\ng.env = { A = "1" }\n[b]\n',
    ],
    [
      'an inline table',
      'mcp_servers = { a = { url = "u" } } # all\n',
      'mcp_servers = { a = { url = "u" }, g = { command = "x", env = { A = "1" } } } # all\n',
    ],
  ])('keeps the rest of a file with %s', (_case, before, after) => {
    expect(saved('toml', before, entry)).toBe(after);
  });
});

describe('removing a server', () => {
  it.each([
    [
      'jsonc',
      '{"servers": {\n  "a": {}, // of a\n  "g": {"url": "http://x"}\n}}',
      '{"servers": {\n  "a": {} // of a\n}}',
    ],
    [
      'jsonc',
      '{"servers": {\r\n  // above\r\n  "g": {\r\n    // "old": 1,\r\n  },\r\n  /* , */ "a": {},\r\n}}',
      '{"servers": {\r\n  // above\r\n  // "old": 1,\r\n  /* , */ "a": {},\r\n}}',
    ],
    ['jsonc', '{"servers": {"g": {/* a */ "b": 1 // c\n}}}', '{"servers": {/* a */\n// c\n}}'],
    ['toml', '# above\n[mcp_servers.g]\nurl = "http://x#y" # mine\n[b]\n', '# above\n# mine\n[b]\n'],
  ])('keeps every comment in %s (%#)', (syntax, before, after) => {
    expect(saved(syntax, before, undefined)).toBe(after);
  });
});

describe('a server file', () => {
  it.each(['jsonc', 'toml'])('in %s reads back every entry that is saved or removed', async (syntax) => {
    const text = fc.string({ unit: 'binary' });
    const name = fc.oneof(fc.constantFrom('a', 'b', 'a.b'), text).filter((item) => item !== '__proto__');
    const fields = { command: text, args: fc.array(text), env: fc.dictionary(name, text, { minKeys: 1 }) };
    const entry = fc.option(fc.record(fields, { requiredKeys: ['command'] }), { nil: undefined });
    await fc.assert(
      fc.property(fc.array(fc.tuple(name, entry), { maxLength: 6 }), (saves) => {
        const file = createServerFile(syntax, '');
        for (const [server, value] of saves) saveServer(file, server, value);
        expect(readServers(file)).toEqual(new Map([...new Map(saves)].filter(([, value]) => value)));
      }),
      { numRuns: 50, seed: 7 },
    );
  });

  it.each([
    ['jsonc', '{\n"a": "secret"\n"b": 2}', /file:3: comma expected\.$/],
    ['jsonc', '{"servers": []}', /servers must hold names/],
    ['jsonc', '{"servers": {}, "servers": {}}', /cannot be edited safely/],
    ['jsonc', Buffer.from('// caf\xe9\n{}', 'latin1'), /not valid for encoding utf-8/],
    ['toml', 'a = "secret"\nb = \n', /^[^\n]*file:2: [^\n]*$/],
  ])('in %s is left untouched when it holds %j', (syntax, text, message) => {
    const file = createServerFile(syntax, text);
    expect(() => saveServer(file, 'g', { command: 'x' })).toThrow(message);
    expect(readFileSync(file.path)).toEqual(Buffer.from(text));
  });

  it('stays a link, keeps its mode, and is not written when nothing differs', () => {
    const real = createServerFile('jsonc', '{}');
    const link = { ...real, path: `${createTempDirectory()}/link` };
    chmodSync(real.path, 0o664);
    symlinkSync(real.path, link.path);
    expect([saveServer(link, 'g', { args: ['x'] }), saveServer(link, 'g', { args: ['x'] })]).toEqual([
      true,
      false,
    ]);
    expect(lstatSync(link.path).isSymbolicLink()).toBe(true);
    expect(statSync(real.path).mode & 0o777).toBe(0o664);
    expect(readServers(real).get('g')).toEqual({ args: ['x'] });
  });

  it.each(['.vscode', 'mcp.json'])('is not reached through a link %s that leaves the checkout', (link) => {
    const [project, outside] = [createTempDirectory(), createTempDirectory()];
    symlinkSync(`${outside}/new`, `${project}/${link}`);
    const path = `${project}/${link === '.vscode' ? '.vscode/' : ''}mcp.json`;
    expect(() =>
      saveServer({ path, syntax: 'jsonc', keys: ['servers'], confinedTo: project }, 'g', {}),
    ).toThrow(expect.objectContaining({ code: 'FORBIDDEN' }));
    expect(readdirSync(outside)).toEqual([]);
  });
});
