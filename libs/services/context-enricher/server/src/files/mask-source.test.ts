import { maskSecrets } from '@groundwork/secrets';
import * as fc from 'fast-check';
import { maskSource } from './mask-source';

it.each([
  ['a.yaml', 'database:\n  password: tuskedgiant'],
  ['a.yaml', '- name: DB_PASSWORD\n  value: tuskedgiant'],
  ['a.yaml', 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: app\ndata:\n  url: tuskedgiant'],
  ['a.ts', "client.setApiKey('tuskedgiant');"],
  ['a.py', 'connect("postgres://admin:tuskedgiant@db.example.com/app")'],
  ['a.sh', 'mysql -u root -ptuskedgiant'],
  ['a.sh', 'curl --user admin:tuskedgiant https://example.com'],
  ['a.sql', "CREATE USER app IDENTIFIED BY 'tuskedgiant';"],
])('masks a plain-word password in %s as a full scan does: %j', (file, snippet) => {
  const filler = 'other();\n'.repeat(20);
  const text = `${filler}---\n${snippet}\n---\n${filler}`;
  expect(maskSource(text, file)).toBe(maskSecrets(text, { file }));
  expect(maskSource(text, file)).not.toContain('tuskedgiant');
});

it('changes no other text, wherever the secrets are', async () => {
  const line = fc.constantFrom('', 'other: 1', '# a token', 'password: tuskedgiant');
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 30, size: 'max' }), (lines) => {
      const text = lines.join('\n');
      expect(maskSource(text, 'a.yaml')).toBe(text.replaceAll('tuskedgiant', '[secret]'));
    }),
    { seed: 1 },
  );
});
