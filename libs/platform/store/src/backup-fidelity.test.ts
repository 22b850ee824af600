import path from 'node:path';
import { cleanUpAfterEach, createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { createBackup } from './back-up';
import { BACKENDS, createSampleStore } from './fixtures/open-sample-store';
import { openStorage } from './open-storage';
import { hashKey } from './portable-entry';
import { restoreBackup } from './restore';
import { putEntry } from './storage';

const cleanUp = cleanUpAfterEach();

const CHARACTERS = ['\0', '\n', '\r', '\u0085', '\u2028', '\u2029', '\ufeff', '\ud800', '\udfff', '"', '\\'];
const NUMBERS = [
  '8123456789012345679',
  '1e400',
  '-0',
  '1.10',
  '1E-400',
  '0.1000000000000000055511151231257827',
];

const text = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...CHARACTERS),
    fc.integer({ min: 0, max: 0x10ffff }).map((codePoint) => String.fromCodePoint(codePoint)),
  ),
});
const numberText = fc.stringMatching(/^-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]?\d{1,4})?$/);
const item = fc.record({
  key: text,
  owner: text,
  note: text,
  numbers: fc.array(numberText),
  bytes: fc.uint8Array(),
});
const example = {
  key: CHARACTERS.join(''),
  owner: '\ud800',
  note: CHARACTERS.join(''),
  numbers: NUMBERS,
  bytes: Uint8Array.of(10),
};

it.each(BACKENDS)(
  'any text and any JSON number survive backup and restore from %s, and back',
  async (backend) => {
    const source = await createSampleStore(backend, cleanUp);
    const targets = [
      await createSampleStore(
        BACKENDS.find((other) => other !== backend),
        cleanUp,
      ),
      await createSampleStore(backend, cleanUp),
    ];
    const storages = await Promise.all(
      [source, ...targets].map(({ settings }) => openStorage('sample', settings)),
    );
    for (const storage of storages) cleanUp(() => storage.close());

    // One backup holds all the samples, since each one costs several connections to NATS.
    const samples = await fc.sample(item, { seed: 2028, numRuns: 100, examples: [example] });
    const items = [...new Map(samples.map((sample) => [sample.key, sample])).values()];
    const expectedTexts = new Map();
    for (const { key, owner, note, numbers, bytes } of items) {
      await source.notes.create(key, owner, note);
      await source.blobs.put(key, owner, bytes);
      const state = `{${JSON.stringify(`_${note}`)}:[${numbers.join()}],"__proto__":1.0}`;
      const json = `{"key":${JSON.stringify(key)},"value":{"fruitless":3,"state":${state}},"owner":${JSON.stringify(owner)}}`;
      for (const prefix of ['records.numbers', 'jobs.runs'])
        expectedTexts.set(`${prefix}.${hashKey(key)}`, json);
    }
    for (const [id, json] of expectedTexts) await putEntry(storages[0], id, json);

    for (const [index, target] of targets.entries()) {
      const file = path.join(createTempDirectory(), 'backup.gz');
      await createBackup(file, [source, ...targets][index].settings);
      expect(await restoreBackup(file, target.settings, 'refuse')).toMatchObject({ added: 4 * items.length });
      for (const [id, json] of expectedTexts) expect((await storages[index + 1].read(id)).json).toBe(json);
      for (const { key, owner, note, bytes } of items) {
        expect(await target.notes.get(key)).toMatchObject({ key, owner, value: note });
        expect([...(await target.blobs.get(key))]).toEqual([...bytes]);
      }
    }
  },
);
