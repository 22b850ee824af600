import { createTempDirectory } from '@groundwork/testing';
import { CloudflareAccount } from './cloudflare-account';

it('passes Wrangler its authentication variables, and no other secret', async () => {
  const packages = createTempDirectory({
    'wrangler.js': "console.log(JSON.stringify([{ id: Object.keys(process.env).join(' ') }]));",
  });
  const login = {
    CLOUDFLARE_AUTH_PROFILE: 'a',
    CLOUDFLARE_AUTH_USE_KEYRING: 'true',
    DBUS_SESSION_BUS_ADDRESS: 'b',
  };
  const account = new CloudflareAccount(
    { script: `${packages}/wrangler.js`, packagesDirectory: packages },
    { ...login, GITHUB_TOKEN: 'c' },
    new AbortController().signal,
  );
  const [{ id }] = await account.listVersions('demo');
  expect(id.split(' ')).toEqual(expect.arrayContaining(Object.keys(login)));
  expect(id).not.toContain('GITHUB_TOKEN');
});
