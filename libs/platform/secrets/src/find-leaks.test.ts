import { createHash } from 'node:crypto';
import { findLeaks } from './find-leaks';

const RANDOM = ['Xk9mQ2vL8pRw', '4TzNb7Yc3Fh6'].join('');

test.each([
  ['src/db.js', "connect('postgres://admin:PASSWORD@db.example.com/app')"],
  ['src/db.js', "connect('mongodb+srv://app:swordfish@cluster0.mongodb.net/app')"],
  ['src/db.js', "connect('redis://:swordfish@10.1.2.3:6379')"],
  ['src/db.js', `connect('postgres://app:${RANDOM}@localhost/app')`],
  ['src/db.go', 'Open("root:swordfish@tcp(db.corp.net:3306)/app")'],
  ['src/Db.cs', 'Open("Server=db.corp.net;User Id=app;Password=swordfish;")'],
  ['src/Db.java', 'open("jdbc:mysql://db.corp.net/app?user=app&password=swordfish")'],
  ['src/db.py', 'DB_PASSWORD = "Summit#2017"'],
  ['src/api.js', `headers.set('X-API-Key', '${RANDOM}')`],
  ['src/api.js', `const client = new WeatherClient('${RANDOM}')`],
  ['src/api.js', `// \u001B[0m\nconst apiKey = '${RANDOM}'`],
  ['deploy.sh', 'docker login -u me -p lanternmango678'],
  ['README.md', '**Password:** `lanternmango678`'],
  ['secret.k8s', `kind: Secret\ndata:\n  url: ${RANDOM}\n`],
  ['test/db.test.js', "connect('postgres://admin:swordfish@db.corp.net/app')"],
  ['test/api.test.js', `const apiKey = '${RANDOM}'`],
  ['src/db.js', "new Pool({ host: 'db.corp.net', user: 'admin', password: 'marmalade' })"],
  ['config.yml', 'smtp:\n  password: marmalade\n  host: mail.corp.net\n'],
  ['.env', 'DB_PASSWORD=secret'],
  [undefined, 'Use postgres://admin:swordfish@db.corp.net/app'],
])('finds a leak in %s: %s', (file, text) => expect(findLeaks(text, file)).toHaveLength(1));

test.each([
  ['src/db.js', "process.env.DATABASE_URL ?? 'postgres://postgres:postgres@localhost:5432/app'"],
  ['src/db.js', 'connect(`postgres://admin:${password}@db.example.com/app`)'],
  ['src/auth.js', "const secret = process.env.JWT_SECRET ?? 'dev-secret-change-me-2024';"],
  ['src/seed.js', "const users = [{ name: 'demo', password: 'Password123!' }];"],
  ['src/seed.js', `const users = [{ passwordHash: '$2b$10$${RANDOM}${RANDOM}' }];`],
  ['src/labels.js', "export const labels = { password: 'Mot de passe', tokenKey: 'auth_token' };"],
  ['compose.yml', 'POSTGRES_PASSWORD: swordfish\nDATABASE_URL: postgres://app:swordfish@db:5432/app'],
  [
    'README.md',
    'Set it to `postgres://user:password@db.example.com/app` or `postgres://me:<password>@a.io`.',
  ],
  ['src/db.js', "new Pool({ host: 'localhost', password: 'marmalade' })"],
  ['src/db.js', "new Pool({ host: config.db.host, password: 'marmalade' })"],
  ['.env.example', 'DB_HOST=db.corp.net\nDB_PASSWORD=changeme'],
  ['.env.example', 'API_KEY=your-api-key\nDB_PASSWORD=changeme'],
  ['test/login.test.js', "login({ password: 'Summit#2017' }); parse('https://me:hunter2@example.com')"],
  ['tests/test_login.py', 'headers = {"Authorization": "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="}'],
  [
    'public/app.js',
    `${'let a=`b`;'.repeat(25)}t.key=s,t.secret=!1,e.tokenValue=i&15?o:n2(r);return{token:e2,k:1}`,
  ],
])('finds no leak in %s: %s', (file, text) => expect(findLeaks(text, file)).toEqual([]));

test('finds no leak in compressed bytes', () => {
  const bytes = createHash('shake256', { outputLength: 100_000 }).digest();
  expect(findLeaks(`${bytes.toString()} pw=Zq7!x$2Lm ${bytes.toString()}`, 'photo.png')).toEqual([]);
});
