const DATA = String.raw`(json|ya?ml|toml|ini|xml|txt|csv|conf|cfg|properties|env|enc)`;

const SECRET_NAMES = [
  String.raw`\.env([._-].*)?|.*\.env|\.envrc|\.flaskenv|\.dev\.vars(\..*)?`,
  String.raw`.*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|gpg|ovpn|publishsettings|kubeconfig|secret)`,
  String.raw`.*\.(tfvars|tfstate)(\.json|\.backup)?`,
  String.raw`(id|ssh_host)_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?`,
  String.raw`[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf)`,
  String.raw`\.?vault[_-](pass(word)?|token)(\.txt)?|kubeconfig(\.ya?ml)?|local\.settings\.json|wp-config\.php`,
  String.raw`\.?(secrets?|credentials)|(.*[._-])?(secrets?|credentials?)(\.[\w-]+)?\.${DATA}`,
  String.raw`(client_secret|service[_-]?account).*\.json`,
];
const SECRET_NAME = new RegExp(`^(${SECRET_NAMES.join('|')})(~|\\.(bak|old|orig))?$`, 'is');
const SECRET_PATH = /(^|\/)(\.(ssh|gnupg|aws|secrets)\/|\.kube\/config$|\.docker\/config\.json$)/i;

/** A template lists the available settings, and is meant to be shared. */
const TEMPLATE = /[._-](example|sample|template|tmpl|dist)(\.\w+)?$/i;

/** Whether `path`, which uses `/` as its separator, names a file that exists to hold secrets. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return SECRET_PATH.test(path) || (SECRET_NAME.test(name) && !TEMPLATE.test(name));
}
