import { randomBytes, randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { serveOnLoopback } from '../loopback-server';

const Metadata = z.looseObject({ annotations: z.record(z.string(), z.string()).optional() });
const Manifest = z.object({ manifest: z.record(z.string(), z.unknown()) });

interface Version {
  readonly id: string;
  readonly metadata: z.infer<typeof Metadata>;
  readonly modules: Readonly<Record<string, { type: string; content: Buffer }>>;
}

interface Reply {
  readonly status: number;
  readonly result?: unknown;
  readonly errors: { code: number; message: string }[];
}

const ok = (result: unknown): Reply => ({ status: 200, result, errors: [] });
const failed = (status: number, code: number, message: string): Reply => ({
  status,
  errors: [{ code, message }],
});

/** As much of Cloudflare's API as Wrangler needs to deploy a Worker, on loopback. */
export class FakeCloudflare {
  readonly token = randomBytes(20).toString('hex');
  readonly account = randomBytes(16).toString('hex');
  /** Each Worker's versions, oldest first. */
  readonly workers = new Map<string, Version[]>();
  /** Such as "PUT scripts/demo". */
  readonly requests: string[] = [];
  /** Queued responses, each used for the next matching request. */
  readonly faults: ({ on: string } & ({ code: number; message: string } | { result: unknown }))[] = [];
  /** The paths of the last upload's static files. */
  assets: string[] = [];
  url = '';
  stop = (): void => undefined;

  static async start(): Promise<FakeCloudflare> {
    const cloudflare = new FakeCloudflare();
    const server = await serveOnLoopback((request, response) => {
      void cloudflare.answer(request).then(({ status, result = null, errors }) => {
        const body = { success: status === 200, errors, messages: [], result };
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
      });
    });
    return Object.assign(cloudflare, server);
  }

  /** The environment variables that point Wrangler to this server, without the token. */
  get variables(): Record<string, string> {
    return { CLOUDFLARE_API_BASE_URL: `${this.url}/client/v4`, CLOUDFLARE_ACCOUNT_ID: this.account };
  }

  private async answer(message: IncomingMessage): Promise<Reply> {
    const headers = { 'content-type': message.headers['content-type'] ?? '' };
    const body = new Response(await buffer(message), { headers });
    const { pathname } = new URL(message.url ?? '', this.url);
    const request = `${message.method ?? ''} ${pathname.replace(`/client/v4/accounts/${this.account}/workers/`, '')}`;
    this.requests.push(request);
    if (message.headers.authorization !== `Bearer ${this.token}`)
      return failed(403, 10000, 'Authentication error');
    const index = this.faults.findIndex(({ on }) => on === request);
    const [fault] = index < 0 ? [] : this.faults.splice(index, 1);
    if (fault) return 'result' in fault ? ok(fault.result) : failed(400, fault.code, fault.message);
    const name = request.split('/')[1] ?? '';
    return this.route(request.replace(`/${name}`, '/*'), name, body);
  }

  private async route(request: string, name: string, body: Response): Promise<Reply> {
    switch (request) {
      case 'GET subdomain':
        return ok({ subdomain: 'test-account' });
      case 'PUT scripts/*':
        return ok({ id: name, deployment_id: (await this.addVersion(name, body)).replaceAll('-', '') });
      case 'POST scripts/*/assets-upload-session':
        this.assets = Object.keys(Manifest.parse(await body.json()).manifest);
        return ok({ jwt: 'all-there', buckets: [] });
    }
    const versions = this.workers.get(name);
    if (!versions)
      return failed(
        404,
        request.includes('services') ? 10090 : 10007,
        'This Worker does not exist on your account.',
      );
    switch (request) {
      case 'GET services/*':
        return ok({ default_environment: { script: { tag: name, last_deployed_from: 'wrangler' } } });
      case 'GET scripts/*/versions':
        return ok({
          items: versions.map(({ id, metadata: { annotations } }, number) => ({
            id,
            annotations,
            metadata: { created_on: new Date(number).toISOString() },
          })),
        });
      case 'POST scripts/*/versions':
        return ok({ id: await this.addVersion(name, body), resources: { script: {} }, metadata: {} });
      case 'GET scripts/*/deployments':
        return ok({ deployments: [] });
      case 'GET scripts/*/subdomain':
      case 'POST scripts/*/subdomain':
        return ok({ enabled: true, previews_enabled: true });
      case 'GET workers/*':
        return ok({
          subdomain: {
            enabled: true,
            previews_enabled: true,
            url: `https://${name}.test-account.workers.dev`,
          },
        });
      case 'GET scripts/*/settings':
      case 'PATCH scripts/*/script-settings':
      case 'POST scripts/*/deployments':
        return ok({});
      default:
        return failed(404, 7003, 'No route for that URI');
    }
  }

  private async addVersion(name: string, body: Response): Promise<string> {
    const modules: Record<string, { type: string; content: Buffer }> = {};
    let metadata = {};
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Only because it buffers, and this is in memory already.
    for (const [field, part] of await body.formData()) {
      if (typeof part === 'string') metadata = Metadata.parse(JSON.parse(part));
      else modules[field] = { type: part.type, content: Buffer.from(await part.arrayBuffer()) };
    }
    const id = randomUUID();
    this.workers.set(name, [...(this.workers.get(name) ?? []), { id, metadata, modules }]);
    return id;
  }
}
