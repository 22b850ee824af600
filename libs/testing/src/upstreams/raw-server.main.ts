import { writeFileSync } from 'node:fs';
import { RawServer } from './raw-server';

const [era, pidFile = ''] = process.argv.slice(2);
const server = new RawServer(era === 'modern');
const send = (json: string): Promise<unknown> =>
  new Promise((resolve) => process.stdout.write(`${json}\n`, resolve));

writeFileSync(pidFile, String(process.pid));
let pendingText = '';
// readline would also end a line at U+2028.
process.stdin.setEncoding('utf8').on('data', (text: string) => {
  const lines = text.split('\n');
  const tail = lines.pop() ?? '';
  for (const line of lines) {
    void server.receive(pendingText + line, send);
    pendingText = '';
  }
  pendingText += tail;
});
