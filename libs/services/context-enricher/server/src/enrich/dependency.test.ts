import { parseDependency, splitList } from './dependency';

it.each([
  ['express@5,zod', ['express', 'zod']],
  ['express, @types/node@20,7zip-bin,', ['express', '@types/node', '7zip-bin']],
  ['pypi:uvicorn[standard,uvloop]>=0.30,<1,pypi:httpx', ['uvicorn', 'httpx']],
  ['serde = { version = "1", features = ["derive"] }, tokio', ['serde', 'tokio']],
  ['go:github.com/spf13/cobra v1.8.0', ['github.com/spf13/cobra']],
  ['tomli; python_version < "3.11" and os_name == "nt"', ['tomli']],
  ['express@5 zod', [undefined]],
])('splits %s without losing a package', (input, names) => {
  expect(splitList(input).map((requirement) => parseDependency(requirement, 'npm')?.name)).toEqual(names);
});
