import { readFileSync } from 'node:fs';
import { filterInstructions } from '@groundwork/catalog';
import { listBuiltInTools, toListing, VERSION } from '@groundwork/contracts';
import { WORKSPACE } from '@groundwork/testing';
import { loadManifests } from './load-manifests';

const SERVICES = await loadManifests();
const TOOLS = listBuiltInTools(SERVICES);
const PROMPTS = SERVICES.flatMap(({ prompts }) => prompts);

const listNodes = (value) =>
  value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(listNodes)] : [];

describe.each(TOOLS.map((tool) => [tool.name, tool, toListing(tool)]))('%s', (name, tool, listing) => {
  it('has a name that every client accepts', () => {
    expect(name).toMatch(/^[a-z][a-z_]{2,39}$/);
  });

  it('says when to use it, in a second sentence', () => {
    expect(listing.description).toMatch(/^[A-Z].+\. [A-Z].+\.$/);
  });

  it('has schemas that strict clients accept', () => {
    for (const schema of [listing.inputSchema, listing.outputSchema]) {
      expect(schema.type).toBe('object');
      expect(schema.anyOf ?? schema.oneOf ?? schema.allOf).toBeUndefined();
      expect(listNodes(schema).filter((node) => node.type === 'array' && !node.items)).toEqual([]);
    }
  });

  it('leaves its output open to new fields and error codes, and its input closed', () => {
    expect(JSON.stringify(listing.outputSchema)).not.toContain('"additionalProperties":false');
    expect(listing.outputSchema.properties.error.properties.code).toEqual({ type: 'string' });
    expect(listing.inputSchema.additionalProperties).toBe(false);
  });

  it('describes each argument', () => {
    expect(Object.entries(listing.inputSchema.properties).filter(([, field]) => !field.description)).toEqual(
      [],
    );
  });

  it('takes only its own arguments as positionals', () => {
    const positionals = [...tool.command.matchAll(/[<[](\w+)/g)].map(([, field]) => field);
    expect(Object.keys(tool.input.shape)).toEqual(expect.arrayContaining(positionals));
  });
});

describe('the catalogue', () => {
  it('repeats no name or command', () => {
    expect(new Set(TOOLS.map(({ name }) => name)).size).toBe(TOOLS.length);
    expect(new Set(TOOLS.map(({ command }) => command.replace(/ [<[].*/, ''))).size).toBe(TOOLS.length);
  });

  it('takes under 20 KB of a model’s context', () => {
    const seen = TOOLS.map(toListing).map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    expect(JSON.stringify(seen).length).toBeLessThan(20_000);
  });

  it('tells agents about every tool of every service', () => {
    for (const { tools, instructions } of SERVICES)
      for (const { name } of tools) expect(instructions).toContain(name);
  });

  it('reports the version of the package', () => {
    expect(VERSION).toBe(JSON.parse(readFileSync(`${WORKSPACE}/package.json`, 'utf8')).version);
  });
});

const TOOL_NAMES = TOOLS.map(({ name }) => name);
const findToolNames = (text) => TOOL_NAMES.filter((name) => new RegExp(`\\b${name}\\b`).test(text));

it('keeps a sentence for each built-in tool that a rule grants alone, and names no other tool', () => {
  for (const { tools, instructions } of SERVICES.filter(({ name }) => name !== 'process-docs')) {
    for (const { name } of tools) {
      const otherNames = TOOL_NAMES.filter((otherName) => otherName !== name);
      expect(findToolNames(filterInstructions(instructions, otherNames))).toEqual([name]);
    }
  }
});

it.each(PROMPTS)('the prompt $name names only tools that the caller has', (prompt) => {
  for (const { name } of TOOLS) {
    const grantedNames = [prompt.tool.name, name];
    const text = prompt.text({}, (tool) => grantedNames.includes(tool.name));
    expect(grantedNames).toEqual(expect.arrayContaining(findToolNames(text)));
    expect(text).toContain(prompt.tool.name);
    const stepNumbers = text.match(/^\d+(?=\. )/gm).map(Number);
    expect(stepNumbers).toEqual(stepNumbers.map((_, index) => index + 1));
  }
});
