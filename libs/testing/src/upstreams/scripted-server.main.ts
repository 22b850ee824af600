import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { encodeReply, Message, Script, ScriptedServer } from './scripted-server';

const [journal = '', json = '{}'] = process.argv.slice(2);
const script = Script.parse(JSON.parse(json));
const record = (entry: object): void => appendFileSync(journal, `${JSON.stringify(entry)}\n`);
const server = new ScriptedServer(script, () => {
  process.stderr.write(`Fatal: out of cheese (${process.env.API_KEY ?? 'no key'})\n`, () => process.exit(3));
});

record({ pid: process.pid });
if (script.exitAtOnce) process.exit(1);
if (script.banner) process.stdout.write(`${script.banner}\n`);
if (script.stubborn) {
  process.on('SIGTERM', () => undefined);
  setInterval(() => undefined, 1000);
}
createInterface({ input: process.stdin }).on('line', (line) => {
  const message = Message.parse(JSON.parse(line));
  record(message);
  void server.receive(message, (reply) => process.stdout.write(`${encodeReply(reply)}\n`));
});
