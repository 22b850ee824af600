import { FLAG_RULES, OPERAND_RULES } from './command-rules';
import { applyRules, createRule, type RuleGroup, STRING } from './position-rule';
import { PROSE_RULES } from './prose-rules';
import { NAMED_VALUE, type Secret } from './secret';
import { Shape } from './value-shape';

export const PASSWORD_HASH = 'password hash';

const LITERAL = String.raw`(?:"[^"\r\n]{0,200}"|'[^'\r\n]{0,200}'|[\w.$]{1,60})`;
const HASH_PREFIX = String.raw`\$(?:2[abxy]|apr1|argon2(?:id|i|d)|[156y]|scrypt|pbkdf2[\w-]{0,8})\$`;
const AUTH_SCHEME = String.raw`\b(?:Bearer|Basic|Token|SSWS|ApiKey|Bot) `;

const RULE_GROUPS: readonly RuleGroup[] = [
  {
    kind: 'password in a URL',
    keyword: /\S@/g,
    rules: [
      createRule(String.raw`:(?:\\?/){2}[^\s:/"'\x60]{0,200}:([^\s/"'\x60]{1,400})@`),
      // A password that contains a slash, as base64 can.
      createRule(
        String.raw`://[^\s:/@"'\x60]{0,200}:(?!\d{1,5}/[a-z@/])([^\s@"'\x60]{1,200})@\w`,
        Shape.mixed,
      ),
      createRule(String.raw`://([^\s:/@"'\x60]{16,400}):?(?:x-oauth-basic)?@`, Shape.random),
      createRule(String.raw`\w:([^\s:"'\x60]{1,200})@(?:tcp|unix)\(`),
      createRule(
        String.raw`(?:oracle:\w{3,4}:|\b(?:sqlplus|sqlldr|expdp|impdp|rman target) (?:-\w )?)\w{1,60}/([^\s"']{1,200})@`,
      ),
      createRule(
        String.raw`\w@[\w.-]{1,100}\.[a-z]{2,10}:([^\s"'\x60/]{6,200})(?![^\s"'\x60])`,
        Shape.chosen,
      ),
    ],
  },
  {
    kind: 'authorization header',
    keyword: new RegExp(`${AUTH_SCHEME}|uthorization|UTHORIZATION`, 'g'),
    rules: [
      createRule(String.raw`${AUTH_SCHEME}([\w.~+/|:-]{8,16000}=*)`, Shape.chosen),
      createRule(
        String.raw`authorization["'\]\\]{0,3} ?[:=,] ?["'\\]{0,2}[a-z-]{3,20} ([\w.~+/|:-]{8,16000}=*)`,
        Shape.mixed,
        'i',
      ),
    ],
  },
  {
    kind: PASSWORD_HASH,
    keyword: new RegExp(HASH_PREFIX, 'g'),
    rules: [createRule(String.raw`${HASH_PREFIX}([\w./+$=,-]{20,300})`)],
  },
  {
    kind: 'password in SQL',
    keyword: /identified |password\s/gi,
    rules: [
      createRule(
        String.raw`\b(?:IDENTIFIED (?:WITH \w{1,40} )?BY|(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \S{1,64})\s{1,20}PASSWORD|SET PASSWORD FOR \S{1,80} =)\s{1,20}${STRING}`,
        Shape.plain,
        'i',
      ),
      createRule(String.raw`\bIDENTIFIED BY ([\w#$]{1,100})`),
    ],
  },
  // A user name and a password, as arguments of a call.
  {
    kind: NAMED_VALUE,
    keyword: /auth|credential|password|connect|log_?[io]n|sign_?in|bind|mysqli|PDO|DataSource|create_?user/gi,
    rules: [
      createRule(
        String.raw`(?:basic_?auth\w{0,20}|digest_?auth|credentials?|PasswordAuthentication\w{0,10}|UserPassword|\.login|\bauth ?[=:] ?)[([]\s{0,40}${LITERAL},\s{0,40}(?:Some\()?${STRING}`,
        Shape.plain,
        'i',
      ),
      createRule(
        String.raw`(?:connect(?:ion)?|log_?[io]n|sign_?in|auth|authenticate|bind(?:_s)?|mysqli|PDO|DataSource|create_?user)\(\s{0,40}(?:${LITERAL},\s{0,40}){1,3}(?=["'][^"'\s]{0,60}[\d!])${STRING}`,
        Shape.mixed,
        'i',
      ),
    ],
  },
  {
    kind: NAMED_VALUE,
    keyword: /:(?:\d{4,5}|\*):|(?:admin|root|user|administrator|deploy|neo4j)[:/]\S/gi,
    rules: [
      // A line of .pgpass: host, port, database, user, password.
      createRule(String.raw`:(?:\d{4,5}|\*):[a-z_*][\w-]{0,60}:[a-z_][\w-]{0,60}:([^\s"']{4,200})`),
      createRule(
        String.raw`(?<![^"'\x60\s=(])(?:admin|root|user|administrator|deploy|neo4j)[:/]([^\s"'\x60/:)]{6,100})(?![^"'\x60\s)])`,
        Shape.chosen,
        'i',
      ),
    ],
  },
  // A list item whose `value` comes before its `name`.
  {
    kind: NAMED_VALUE,
    keyword: /- value:|\{\s{0,40}"value":/g,
    rules: [
      createRule(
        String.raw`[-{]\s{0,40}"?value"?: ?["']?([^\s"']{1,400})["']?,?\s{1,40}"?(?:name|key)"?: ?["']?[\w.-]{0,60}(?:password|secret|token|api_?key)\b`,
        Shape.plain,
        'i',
      ),
    ],
  },
  FLAG_RULES,
  OPERAND_RULES,
  PROSE_RULES,
];

/** Finds unnamed secrets by their position in a URL, a command, a call or a sentence. */
export function findPositionalSecrets(text: string): Secret[] {
  return RULE_GROUPS.flatMap((group) => [...applyRules(text, group)]);
}
