import { isSecretFile } from './secret-files';

test.each([
  ...['.env', 'api/.env.production', '.ENV', 'prod.env', '.env.bak', '.dev.vars', '.npmrc', '.netrc'],
  ...['tls/server.key', 'cert.PEM', 'id_rsa', 'keys/id_ed25519_work', '.ssh/config', '.aws/credentials'],
  ...['config/secrets.yml', 'db-credentials.json', 'secrets.prod.yaml', 'service-account-1.json'],
  ...['prod.tfvars', 'terraform.tfstate.backup', '.kube/config', 'kubeconfig', 'local.settings.json'],
])('%s is a secret file', (path) => expect(isSecretFile(path)).toBe(true));

test.each([
  ...['.env.example', '.env.sample', 'secrets.example.yaml', 'id_rsa.pub', 'src/env.ts', 'environment.yml'],
  ...['src/secrets.ts', 'pkg/credentials/credentials.go', 'docs/secrets.md', 'keyboard.json'],
])('%s is not a secret file', (path) => expect(isSecretFile(path)).toBe(false));
