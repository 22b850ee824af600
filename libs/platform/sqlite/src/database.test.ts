import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createTempDirectory } from '@groundwork/testing';
import { Database, isCorrupt } from './database';

const SCHEMA = 'CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, body)';
const INSERT = 'INSERT INTO notes (body) VALUES (?)';
const createDatabasePath = () => path.join(createTempDirectory(), 'test.sqlite');

it('stores each type of value as a single parameter', async () => {
  const database = await Database.open(undefined, SCHEMA);
  const values = ["it's", 1.5, null, Buffer.from([0, 1])];
  expect(values.map((value) => database.run(INSERT, value))).toEqual([1, 2, 3, 4]);
  expect(database.rows('SELECT quote(body) FROM notes').flat()).toEqual([
    "'it''s'",
    '1.5',
    'NULL',
    "X'0001'",
  ]);
});

it('creates its files with mode 0600', async () => {
  const file = createDatabasePath();
  const database = await Database.open(file, SCHEMA);
  expect([file, `${file}-wal`].map((filePath) => statSync(filePath).mode & 0o777)).toEqual([0o600, 0o600]);
  database.close();
});

it('rolls back a write that throws', async () => {
  const database = await Database.open(undefined, SCHEMA);
  const failedWrite = database.write(() => {
    database.run(INSERT, 'lost');
    throw new Error('The transaction failed.');
  });
  await expect(failedWrite).rejects.toThrow('The transaction failed.');
  expect(database.rows('SELECT body FROM notes')).toEqual([]);
});

it('waits for another writer without blocking the thread or readers', async () => {
  const file = createDatabasePath();
  const database = await Database.open(file, SCHEMA);
  const otherWriter = new DatabaseSync(file);
  otherWriter.exec("BEGIN IMMEDIATE; INSERT INTO notes (body) VALUES ('first')");
  const pendingWrite = database.write(() => database.run(INSERT, 'second'));
  expect(database.read(() => database.rows('SELECT body FROM notes'))).toEqual([]);
  otherWriter.exec('COMMIT');
  await pendingWrite;
  expect(database.rows('SELECT body FROM notes')).toEqual([['first'], ['second']]);
});

it('distinguishes a corrupt file from other errors', async () => {
  const file = createDatabasePath();
  writeFileSync(file, 'not a database'.repeat(100));
  expect(await Database.open(file, SCHEMA).catch(isCorrupt)).toBe(true);
  expect(await Database.open(undefined, 'NOT SQL').catch(isCorrupt)).toBe(false);
});
