import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { createTempDirectory } from '../temp-directory';
import { getTestExecutable } from '../test-executable';

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly dependencies?: Record<string, string>;
  readonly optionalDependencies?: Record<string, string>;
  readonly peerDependencies?: Record<string, string>;
  readonly peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

/** An npm registry, and under `/simple` a Python index, on loopback. */
export class PackageRegistry {
  readonly requests: string[] = [];
  private readonly pages = new Map<string, { type: string; body: string | Buffer }>();
  private readonly versions = new Map<string, Record<string, object>>();
  private readonly server = createServer(({ url = '' }, response) => {
    this.requests.push(url);
    const page = this.pages.get(decodeURIComponent(url));
    response.writeHead(page ? 200 : 404, { 'content-type': page?.type ?? 'text/plain' }).end(page?.body);
  });

  static async start(): Promise<PackageRegistry> {
    const registry = new PackageRegistry();
    await once(registry.server.listen(0, '127.0.0.1'), 'listening');
    return registry;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  addNpm(directory: string): Manifest {
    const manifest = JSON.parse(readFileSync(path.join(directory, 'package.json'), 'utf8')) as Manifest;
    const { name, version } = manifest;
    const dist = { tarball: this.addFile(`${name}-${version}.tgz`, tarball(directory)) };
    const versions = { ...this.versions.get(name), [version]: { ...manifest, dist } };
    this.versions.set(name, versions);
    const body = JSON.stringify({ name, 'dist-tags': { latest: version }, versions });
    this.pages.set(`/${name}`, { type: 'application/json', body });
    return manifest;
  }

  /** A package as Node would find it from a directory, with what it depends on. */
  addNpmInstalled(from: string, name: string, added = new Set<string>()): void {
    const found = createRequire(path.join(from, 'package.json'))
      .resolve.paths(`${name}/`)
      ?.map((modules) => path.join(modules, name))
      .find((directory) => existsSync(directory));
    if (found === undefined || added.has(found)) return;
    added.add(found);
    const directory = realpathSync(found);
    const { dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta } =
      this.addNpm(directory);
    const peers = Object.keys(peerDependencies ?? {}).filter(
      (peer) => !peerDependenciesMeta?.[peer]?.optional,
    );
    for (const requirement of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers])
      this.addNpmInstalled(directory, requirement, added);
  }

  /** Version 1.0 of a package that is one module. */
  addWheel(name: string, source: string, requires: readonly string[] = []): void {
    const [module, info, wheel] = [`${name}.py`, `${name}-1.0.dist-info`, `${name}-1.0-py3-none-any.whl`];
    const cwd = createTempDirectory({
      [module]: source,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n${requires.map((requirement) => `Requires-Dist: ${requirement}\n`).join('')}`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: '',
    });
    execFileSync(getTestExecutable('python3'), ['-m', 'zipfile', '-c', wheel, module, info], { cwd });
    this.addToIndex(name, wheel, readFileSync(path.join(cwd, wheel)));
  }

  addSourceDistribution(name: string, setup: string): void {
    this.addToIndex(name, `${name}-1.0.tar.gz`, tarball(createTempDirectory({ 'setup.py': setup })));
  }

  async close(): Promise<void> {
    await once(this.server.close(), 'close');
  }

  private addToIndex(name: string, file: string, content: Buffer): void {
    const body = `<!DOCTYPE html><a href="${this.addFile(file, content)}">${file}</a>`;
    this.pages.set(`/simple/${name}/`, { type: 'text/html', body });
  }

  private addFile(name: string, body: Buffer): string {
    this.pages.set(`/files/${name}`, { type: 'application/octet-stream', body });
    return `${this.url}/files/${name}`;
  }
}

function tarball(directory: string): Buffer {
  return execFileSync(
    'tar',
    ['-czf', '-', `--exclude=${path.basename(directory)}/node_modules`, path.basename(directory)],
    {
      cwd: path.dirname(directory),
      maxBuffer: Infinity,
    },
  );
}
