import * as fc from 'fast-check';
import { findSecrets } from './find-secrets';
import { maskSecrets } from './mask-secrets';

// Built at run time, so that secret scanners do not report this file.
const createFiller = (length: number) => 'a1B2c3D4e5'.repeat(20).slice(0, length);
const GITHUB = `ghp_${createFiller(36)}`;
const KEY =
  ['-----BEGIN RSA PRIVATE', 'KEY-----\n'].join(' ') + `${createFiller(64)}\n${createFiller(30)}==\n`;

test.each([
  ['a.ts', `connect('${GITHUB}')`, "connect('[secret]')"],
  ['a.md', `Use AKIA${'A2'.repeat(8)}.`, 'Use [secret].'],
  ['a.txt', `eyJ${createFiller(20)}.eyJ${createFiller(20)}.${createFiller(20)}`, '[secret]'],
  ['a.ts', 'const dbPassword: string = "open sesame";', 'const dbPassword: string = "[secret]";'],
  ['a.go', 'apiKey := `hunter2`', 'apiKey := `[secret]`'],
  ['a.py', "env['SECRET_KEY'] = b'it\\'s'", "env['SECRET_KEY'] = b'[secret]'"],
  ['a.json', '{"client_secret": "abc", "id": "x1y"}', '{"client_secret": "[secret]", "id": "x1y"}'],
  ['a.yml', 'password: correct horse # old\r\nuser: me', 'password: [secret] # old\r\nuser: me'],
  ['a.yml', '- name: DB_PASS\n  value: hunter', '- name: DB_PASS\n  value: [secret]'],
  [
    'a.sh',
    'export API_TOKEN=abc123 && run --password x9yz',
    'export API_TOKEN=[secret] && run --password [secret]',
  ],
  ['Dockerfile', 'ENV DB_PASSWORD hunter', 'ENV DB_PASSWORD [secret]'],
  ['a.cs', 'Open("User=app;Password=hunter;")', 'Open("User=app;Password=[secret];")'],
  ['a.py', 'os.getenv("DB_PASSWORD", "hunter")', 'os.getenv("DB_PASSWORD", "[secret]")'],
  ['a.php', "define( 'DB_PASSWORD', 'hunter' );", "define( 'DB_PASSWORD', '[secret]' );"],
  ['a.ts', "process.env.JWT_SECRET ?? 'hunter'", "process.env.JWT_SECRET ?? '[secret]'"],
  ['a.rb', "ENV['API_KEY'] || 'hunter'", "ENV['API_KEY'] || '[secret]'"],
  ['A.java', 'source.setPassword("hunter");', 'source.setPassword("[secret]");'],
  ['a.go', 'r.SetBasicAuth("app", "hunter")', 'r.SetBasicAuth("app", "[secret]")'],
  ['a.go', 'Open("root:hunter@tcp(db:3306)/app")', 'Open("root:[secret]@tcp(db:3306)/app")'],
  ['a.sql', "CREATE USER a WITH PASSWORD 'hunter';", "CREATE USER a WITH PASSWORD '[secret]';"],
  ['a.sql', "CREATE USER a IDENTIFIED BY 'hunter';", "CREATE USER a IDENTIFIED BY '[secret]';"],
  ['redis.conf', 'port 6379\nrequirepass hunter', 'port 6379\nrequirepass [secret]'],
  ['a.sh', 'mysql -u root -phunter app', 'mysql -u root -p[secret] app'],
  ['a.sh', 'curl -s -u admin:hunter https://a', 'curl -s -u admin:[secret] https://a'],
  ['a.yml', 'pw: ${DB_PASSWORD:-hunter}', 'pw: ${DB_PASSWORD:-[secret]}'],
  ['a.yml', 'args: ["--password", "hunter"]', 'args: ["--password", "[secret]"]'],
  [
    'a.yml',
    'db:\n  password: >-\n    open\n    sesame\n  user: me',
    'db:\n  password: >-\n    [secret]\n    [secret]\n  user: me',
  ],
  ['pom.xml', '<password>hunter</password>', '<password>[secret]</password>'],
  ['web.config', '<add key="ApiKey" value="abcd"/>', '<add key="ApiKey" value="[secret]"/>'],
  [undefined, 'postgres://app:p@ss@db:5432/x failed', 'postgres://app:[secret]@db:5432/x failed'],
  [undefined, `Authorization: Bearer ${createFiller(24)}`, 'Authorization: Bearer [secret]'],
  [undefined, 'GET /blob?sv=1&sig=abc%3D failed', 'GET /blob?sv=1&sig=[secret] failed'],
  [
    'a.yaml',
    'data:\n  url: YWJj\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  url: abc\n',
    'data:\n  [secret]\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  url: abc\n',
  ],
])('masks in %s: %s', (file, text, masked) => expect(maskSecrets(text, { file })).toBe(masked));

test.each([
  ['a.ts', 'const token = await readToken(); login({ password: typed, secret: process.env.SECRET });'],
  ['a.ts', 'interface Login { password: string; maxTokens: 100; bypass: "all" }'],
  ['a.py', 'connect(password=password, token=self.token)\nprint("password: " + hint + "!")'],
  ['a.yml', 'token: ${{ secrets.TOKEN }}\npassword: ${DB_PASSWORD}\nid-token: write\nsecret:\n  name: x'],
  ['a.md', 'Basic authentication is at http://localhost:8080/a@b. Set API_KEY=<your key>.'],
  ['a.py', 'FIELDS = ["password", "email"]\nlog("bad token", "again")\npick("token", "user")'],
  ['a.ts', "nextToken('comma'); getSecret('db-name'); throw new Error(`Unexpected token 'else'`)"],
  ['a.sh', 'mysql -p -P3306 app; mkdir -pv a; docker run -u 1000:1000 a; curl -u "$USER:$PASS" a'],
  ['a.conf', 'proxy_pass http://app;\n# The password goes here'],
  ['a.json', '{\n  "password": "",\n  "host": "xn--6qqa088eba"\n}'],
  ['a.rb', "config.secret_key = '<%= SecureRandom.hex(64) %>'"],
  ['a.test.js', `get({ Authorization: 'Basic ${btoa('user:password')}', 'X-Admin-Token': 'server-secret' })`],
  [undefined, 'token = os.getenv("TOKEN")'],
  ['a.ts', "type Input =\n  | 'password'\n  | 'radio'\n  | 'Content-Type';"],
  ['a.md', "type Header =\n  | 'Allow-Credentials'\n  | 'Cache-Control';"],
  ['a.ts', 'type Login =\n  | Password\n  | oauth2.Grant;'],
])('does not mask in %s: %s', (file, text) => expect(maskSecrets(text, { file })).toBe(text));

const VALUES = ['Summit#2017', 'lanternmango678', 'blue-tiger-lamp7', 'Xk9mQ2vL8pRw4TzN'];

test.each([
  ['a.yml', 'password:\n  §\nuser: me'],
  ['a.yml', '- value: §\n  name: DB_PASSWORD'],
  ['a.yml', 'args:\n  - --password\n  - §'],
  ['a.py', 'PASSWORD = (\n    "§"\n)'],
  ['a.py', 'server.login("ops@example.com", "§")'],
  ['a.py', 'parser.add_argument("--password", type=str, default="§")'],
  ['a.ts', "headers.set('X-API-Key', '§');"],
  ['a.ts', "const apiKey =\n  '§' +\n  '§';"],
  ['a.ts', "await page.getByLabel('Password').fill('§');"],
  ['a.go', 'var secret = []byte("§")'],
  ['a.cs', 'public string Password { get; set; } = "§";'],
  [
    'a.tf',
    'variable "db_password" {\n  type = string\n  validation {\n    condition = true\n  }\n  default = "§"\n}',
  ],
  ['a.ipynb', String.raw`"source": ["connect(user=\"me\", password=\"§\")\n"]`],
  ['a.plist', '<key>Password</key>\n<string>§</string>'],
  ['a.log', 'body=user%3Dme%26password%3D§%26next%3D1'],
  ['a.sh', 'docker login -u me -p § registry.example.com'],
  ['a.sh', 'redis-cli -h cache \\\n  -a § ping'],
  ['a.sh', 'echo "root:§" | chpasswd'],
  ['a.txt', 'db.example.com:5432:app:me:§'],
  ['a.sql', "INSERT INTO users (name, password) VALUES ('me', '§'), ('you', '§');"],
  ['a.csv', `name,password,note\r\n${'me,,\r\n'.repeat(20)}you,§,old\r\n`],
  [
    'a.html',
    '<table><tr><th>User</th><th>Password</th></tr><tr><td>me</td><td><code>§</code></td></tr></table>',
  ],
  ['a.md', '| Host | Password | Note |\n| --- | --- | --- |\n| db | `§` | rotated monthly |'],
  ['a.md', '| User | me |\n| Password | § |'],
  ['a.md', '- **Password:** `§`'],
  ['a.md', 'Passwort: §'],
  ['a.md', 'The root password:\n\n```\n§\n```'],
  ['a.md', 'The password for the staging account is § and it is rotated yearly.'],
  ['a.md', 'Use `§` as the password.'],
  ['a.md', 'Log in with admin / § first.'],
])('masks only the value in %s: %s', (file, form) => {
  for (const value of VALUES)
    expect(maskSecrets(form.replaceAll('§', value), { file })).toBe(form.replaceAll('§', '[secret]'));
});

test.each([
  '**Password:** Use a different one for each site.',
  'The password is stored in 1Password, and the token is valid for 30 days.',
  'Rotate the secret with AES-256 or SHA256, as RFC6749 says about OAuth2 tokens.',
  'The token is a base64-encoded JWT, signed with RS256. Set `GITHUB_TOKEN` in the job.',
  '| Setting | Password |\n| --- | --- |\n| Length | At least 12 characters |\n| Reuse | No |',
  'The URL has the form `postgres://user:password@db.example.com/app`, and the port is optional.',
  'The secret leaked in commit 3f72cdf0f1b2a9c8d7e6f5a4b3c2d1e0f9a8b7c6.',
  'See [the password policy](https://docs.example.com/d/1Xk9mQ2vL8pRw4TzNb7Yc3Fh6Jd/edit).',
  `Create a token, and export it as \`ghp_${'x'.repeat(36)}\`.`,
])('keeps prose readable: %s', (text) => expect(maskSecrets(text, { file: 'a.md' })).toBe(text));

test('masks a placeholder word in process output, but not in an example or a test', () => {
  expect(maskSecrets('password=secret')).toBe('password=[secret]');
  expect(maskSecrets('password=secret', { file: 'README.md' })).toBe('password=secret');
  expect(maskSecrets('password = "letmein"', { file: 'test/login.js' })).toBe('password = "letmein"');
  expect(maskSecrets('password = "letmein"', { file: 'src/login.js' })).toBe('password = "[secret]"');
});

test.each([
  ['a long token', `eyJ${createFiller(20)}.eyJ${createFiller(200).repeat(30)}.${createFiller(40)}`],
  ['a long unquoted value', `password=${createFiller(200).repeat(30)}`],
  ['a long table', `| User | Password |\n|-|-|\n${'| me | |\n'.repeat(1000)}| you | ${createFiller(10)} |`],
])('masks a range at the end of %s', (_description, text) => {
  expect(maskSecrets(text, { file: 'a.md', start: text.length - 10 })).not.toMatch(/\d/);
});

// A scan that is quadratic in one of these would exceed the test's timeout.
test.each([
  'a',
  'token=(',
  'password="',
  '| password |\n',
  'password: |\n',
  '://a:',
  'curl -u ',
  '<table><td>',
  'eyJa.',
])('scans a long repetition of %j', (unit) => {
  const text = unit.repeat(200_000 / unit.length);
  expect(maskSecrets(text).split('\n')).toHaveLength(text.split('\n').length);
});

test('masks a range that starts inside a private key, and keeps its lines', () => {
  const text = `${'x\n'.repeat(500)}${KEY}-----END RSA PRIVATE KEY-----\nnext`;
  expect(maskSecrets(text, { start: text.indexOf(`${createFiller(30)}==`) })).toBe(
    '[secret]\n-----END RSA PRIVATE KEY-----\nnext',
  );
});

test('reports which secrets are certain', () => {
  expect(findSecrets(`token = "${GITHUB}"\npassword = "test1"\n${KEY}`)).toMatchObject([
    { kind: 'GitHub token', isCertain: true, start: 9, end: 49 },
    { kind: 'password or key', isCertain: false },
    { kind: 'private key', isCertain: true },
  ]);
});

test('reveals no part of a token and loses no line, for any range', async () => {
  const surroundingText = fc.string({ unit: fc.constantFrom('x', ' ', '\n', '"', '=', ':', 'token') });
  await fc.assert(
    fc.property(surroundingText, surroundingText, fc.nat(60), fc.nat(60), (before, after, start, length) => {
      const text = `${before} ${GITHUB} ${after}`;
      const masked = maskSecrets(text, { start, end: start + length });
      expect(masked).not.toMatch(/\d/);
      expect(masked.split('\n')).toHaveLength(text.slice(start, start + length).split('\n').length);
    }),
    { seed: 1, numRuns: 500 },
  );
});
