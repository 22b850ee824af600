import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Envelope } from '@groundwork/contracts';
import { SERVICES } from '@groundwork/registry';
import {
  CliHarness,
  connectClient,
  createTempDirectory,
  FakeCloudflare,
  FakeGitHub,
  FakeWebProvider,
  runInTerminal,
  ScriptedModel,
  startNats,
  WORKSPACE,
} from '@groundwork/testing';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as z from 'zod';
import { replicateCorpus } from '../handbook-speed';
import { readPeakMegabytes } from '../process-usage';
import { getMedian, measureMilliseconds, roundFigure } from '../timing';
import { ELICITING_TOOLS, type WorkloadContext, WORKLOADS } from './workloads';

export const INTERFACES = ['stdio', 'HTTP', 'NATS', 'CLI'] as const;
type Way = (typeof INTERFACES)[number];

const TURNS = 3;
const fixture = (name: string): string => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
const UNWANTED: unknown[] = ['failing', 'failed', 'partial'];
const Fields = z.record(z.string(), z.unknown());

/** Prints the time of each tool through each interface, on a usual input and on ten times that. Linux only. */
export async function benchEveryTool(corpus: string, ways: readonly Way[]): Promise<void> {
  const rows: Record<string, Record<string, string>> = {};
  for (const way of ways) {
    const [usual, large] = [await measure(corpus, way, 1), await measure(corpus, way, 10)];
    for (const [row, figure] of usual) (rows[row] ??= {})[way] = `${figure} / ${large.get(row) ?? ''}`;
  }
  console.log(
    `Milliseconds for a usual input / for ten times that: medians of ${TURNS} calls, after one more`,
  );
  console.table(rows);
}

async function measure(corpus: string, way: Way, size: number): Promise<Map<string, number>> {
  const pages = Array.from({ length: 20 }, (_, index) => ({
    title: `Page ${index}`,
    url: `https://example.com/${index}`,
    text: 'Text.',
  }));
  const [github, cloudflare, model, web] = await Promise.all([
    FakeGitHub.start(),
    FakeCloudflare.start(),
    ScriptedModel.start(),
    FakeWebProvider.start(pages),
  ]);
  const nats = way === 'NATS' ? await startNats() : undefined;
  const groundwork = createHarness(corpus, size, {
    GITHUB_TOKEN: github.token,
    CLOUDFLARE_API_TOKEN: cloudflare.token,
    ...cloudflare.variables,
    ...(nats && { NATS_URL: nats.url }),
  });
  groundwork.configure({
    github: github.config,
    model: model.config,
    web: { provider: 'searxng', url: web.url },
  });
  try {
    const services = await Promise.all(
      nats ? Object.keys(SERVICES).map((name) => groundwork.startService(name)) : [],
    );
    const gateway = way === 'stdio' ? undefined : await groundwork.serve();
    const client = await connectClient('2.x', gateway ?? groundwork, { elicitation: {} });
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { confirm: true } }));
    const call: WorkloadContext['call'] = async (name, input) => {
      const result = await client.callTool({ name, arguments: input });
      const envelope = Envelope.safeParse(result.structuredContent).data;
      const data = envelope?.success ? Fields.parse(envelope.data) : {};
      if (result.isError || (name !== 'cancel_run' && UNWANTED.includes(data.status)))
        throw new Error(`${name}: ${JSON.stringify(result.content)}`);
      return data;
    };
    const commands = new Commands(groundwork);

    const figures = new Map<string, number>();
    for (const [tool, inputFor] of Object.entries(WORKLOADS)) {
      const times: number[] = [];
      for (let turn = 0; turn <= TURNS; turn++) {
        const input = await inputFor({ size, id: `t${turn}`, model, call });
        times.push(
          await measureMilliseconds(() =>
            way === 'CLI' ? commands.call(tool, input, turn === 0) : call(tool, input),
          ),
        );
      }
      figures.set(tool, roundFigure(getMedian(times.slice(1))));
    }
    const own =
      client.transport instanceof StdioClientTransport ? client.transport.pid : gateway?.program.child.pid;
    const pids = [own ?? undefined, ...services.map(({ child }) => child.pid)];
    const servers = pids.reduce<number>((sum, pid) => sum + readPeakMegabytes(pid), 0);
    figures.set('peak MB, all processes', way === 'CLI' ? commands.peakMegabytes : servers);
    await client.close();
    return figures;
  } finally {
    await groundwork.stopAll();
    await nats?.stop();
    for (const standIn of [github, cloudflare, model, web]) standIn.stop();
  }
}

/** Calls tools with `groundwork call`, and keeps the most memory that one of the commands took. */
class Commands {
  peakMegabytes = 0;

  constructor(private readonly groundwork: CliHarness) {}

  async call(name: string, input: object, isWeighed: boolean): Promise<void> {
    const json = JSON.stringify(input);
    const env = isWeighed ? { NODE_OPTIONS: `--require ${JSON.stringify(fixture('report-peak.cjs'))}` } : {};
    const { exitCode, stdout, stderr } = ELICITING_TOOLS.includes(name)
      ? await runInTerminal(this.groundwork, ['call', name, json], [[/Yes/, 'y']])
      : await this.groundwork.run(['call', name, '-'], { input: json, env });
    if (exitCode !== 0) throw new Error(`${name}: ${stderr || stdout}`);
    const kilobytes = Number(/peak: (\d+) KB/.exec(stderr)?.[1] ?? 0);
    this.peakMegabytes = Math.max(this.peakMegabytes, Math.round(kilobytes / 1024));
  }
}

/** The repository is this one's own source and decision records, `size` times over. */
function createHarness(corpus: string, size: number, env: Record<string, string>): CliHarness {
  const large = readdirSync(path.join(WORKSPACE, 'docs'))
    .filter((page) => page.endsWith('.md'))
    .map((page) => readFileSync(path.join(WORKSPACE, 'docs', page), 'utf8'))
    .join('\n');
  const handbook = createTempDirectory({
    ...replicateCorpus(corpus, 200 * size),
    [`team-0/large-${size}.md`]: large.slice(0, 10_000 * size),
  });
  const groundwork = new CliHarness({}, { ...env, PROCESS_DIR: handbook, CHECKLIST_DIR: handbook });
  for (let copy = 0; copy < size; copy++)
    for (const directory of ['libs', 'docs'])
      cpSync(path.join(WORKSPACE, directory), path.join(groundwork.project, `part-${copy}`, directory), {
        recursive: true,
      });
  return groundwork.behindGateway({
    echo: { command: process.execPath, args: [fixture('echo-server.js'), String(50 * size)] },
  });
}
