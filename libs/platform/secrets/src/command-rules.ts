import { createRule, type RuleGroup, STRING } from './position-rule';
import { Shape } from './value-shape';

const ARGUMENT = String.raw`(?:${STRING}|(?!-)([^\s"'\x60]{1,400}))`;
/** Other arguments of the same command, which may continue on later lines. */
const ARGUMENTS = String.raw`(?:[^\r\n|;]|\\\r?\n){0,300}?`;
/** Between two arguments, in a shell or in an array. */
const GAP = String.raw`(?:[ =]|["'], ?)`;

/** The short flag that takes a password, with the programs that use it. */
const PASSWORD_FLAGS: Readonly<Record<string, string>> = {
  '-p': String.raw`(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf|acr|fly) login|sshpass|mongo[a-z]{0,8}(?= )|cqlsh|influx|twine|(?:unlock|create)-keychain|rabbitmqadmin|useradd`,
  '-P': String.raw`sqlcmd|bcp|[io]sql|mosquitto_[ps]ub|ipmitool|zip|unzip|security import`,
  '-a': String.raw`(?:redis|valkey|keydb)-(?:cli|benchmark)`,
  '-w': String.raw`ldap[a-z]{3,6}|add-(?:generic|internet)-password`,
  '-k': 'openssl (?:enc|aes|des)',
  '-N': 'ssh-keygen',
  '-[cAX]': String.raw`snmp[a-z]{3,8}`,
};

/** Passwords that are passed to a program by a short flag or by position. */
export const FLAG_RULES: RuleGroup = {
  kind: 'password in a command',
  keyword:
    /[\s"'](?:-[pPawkNcAX]|-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user|--auth|--value|--body|-b |--secret-string|--from-literal|\/r?p[ :])/g,
  rules: [
    ...Object.entries(PASSWORD_FLAGS).map(([flag, programs]) =>
      createRule(String.raw`\b(?:${programs})\b${ARGUMENTS}[\s"']${flag}${GAP}?${ARGUMENT}`),
    ),
    createRule(
      String.raw`\b(?:mysql|mariadb|7za?|unrar|rar)[\w-]{0,10}\b${ARGUMENTS}[\s"']-p(?!["'],)${ARGUMENT}`,
    ),
    createRule(
      String.raw`\b(?:curl|wget|https?|xh|lftp|smbclient|rpcclient|etcdctl) (?:${ARGUMENTS}\s)?(?:-[a-zA-Z]{0,4}[uU]|-a|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:%,]{0,100}[:%,]([^\s"'\x60]{1,400})`,
    ),
    createRule(String.raw`\s-pass(?:in|out|word)? pass:${ARGUMENT}`),
    createRule(
      String.raw`\bsecrets?\b${ARGUMENTS}\s(?:--(?:value|body|secret-string)[ =]|-b |--from-literal=[\w.-]{1,60}=(?=\S{0,40}\d))${ARGUMENT}`,
    ),
    // In any program, `-p` after a user name is a password unless it is a port or a path.
    createRule(
      String.raw`\s(?:-[uU]|--user(?:name)?|/r?u[: ])${ARGUMENTS}\s(?:-[pP] ?|/r?p[ :])(?!\S{0,40}[:/]\d)${ARGUMENT}`,
      Shape.mixed,
    ),
    createRule(String.raw`\s(?:-[pP]|-pw\b|-w\b|/p[ :])${GAP}?${ARGUMENT}`, Shape.complex),
  ],
};

/** Passwords that a command takes as an operand or on its standard input. */
export const OPERAND_RULES: RuleGroup = {
  kind: 'password in a command',
  keyword:
    /passw|_passphrase|_user|net use|SecureString|sudo -S|\| ?\w{1,10} (?:auth )?login|secret|http-basic|bundle config| \/user:|AUTH |community /g,
  rules: [
    createRule(
      String.raw`\b(?:(?:htpasswd -\w{0,4}b\w{0,4}|mosquitto_passwd -b|http-basic\.\S{1,100})(?: \S{1,200})?|rabbitmqctl (?:add_user|change_password)|net user|wpa_passphrase) \S{1,100} (?!/)${ARGUMENT}(?= [/&|>-]|\x60|[ \t]*(?:\r?\n|$))`,
    ),
    createRule(
      String.raw`(?:bundle config [^\n:]{1,200}:|\s/user:\S{1,100} (?!/)|ConvertTo-SecureString (?:-\w{1,20} ){0,3})${ARGUMENT}`,
    ),
    createRule(
      String.raw`\b(?:echo|printf) (?:-n )?(?:'%s' )?["']?(?:\w{1,40}:)?([^\s"']{1,400})["']? ?(?:\|[^\r\n]{0,200}?(?:passw|sudo -S|secret|login)|> ?\S{0,100}(?:passw|secret))`,
    ),
    createRule(String.raw`passw[^\n]{0,200}?<<< ?${ARGUMENT}`),
    createRule(
      String.raw`(?:\bAUTH|snmp-server community|r[ow]community)(?: default)? ${ARGUMENT}`,
      Shape.mixed,
    ),
  ],
};
