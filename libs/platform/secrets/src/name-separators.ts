import { Shape } from './value-shape';

interface Separator {
  /** Sticky. It matches from the end of a name to the start of a value. */
  readonly pattern: RegExp;
  /** A pattern that the line must match before the name. */
  readonly prefix?: RegExp;
  /** Raises the minimum shape of the name, for syntax that also has other uses. */
  readonly minimumShape?: Shape;
}

const QUOTE = String.raw`(?:\\{0,3}["'\x60]|&quot;)`;
const MARKUP = String.raw`(?:\*{1,2}|__|</?(?:b|strong|em|code|kbd|tt|span|td|th|dt|dd|summary)\b[^<>\n]{0,60}>)`;
const NAME_END = String.raw`(?:${QUOTE}|${MARKUP}|[\])]|%22){0,3}`;
const SPACE = String.raw`[ \t]{0,40}`;
const BEFORE_STRING = String.raw`(?=[rbufLN@]?${QUOTE})`;
const TYPE = String.raw`(?:\??:[ \t]?[&\w][\w'&<>[\]?|. ]{0,30}?|\[\d{0,4}\]| (?:As )?[sS]tring| \{ get; (?:set; |init; )?\}| N?VARCHAR\(\w{1,4}\))`;
const OPERATOR = String.raw`(?::=|=>|<-|(?:\?{1,2}|\|\||!)?={1,3}|(?<! ):(?!:)|:(?=[\s\x22'])|：|%3[AD](?:%22)?)`;
const ASSIGNMENT = `${NAME_END}(?:${TYPE}(?= ?=))?${SPACE}${OPERATOR}${SPACE}`;
const ATTRIBUTE = String.raw`["']?(?:type|description|sensitive|required|nullable|noecho|label|enabled|secure|id|class|serializeAs)\b(?:["']? {0,20}[:=] ?(?:"[^"\n]{0,200}"|[^\n"]{0,200}\n|\w{1,20}))[,\s>]{0,40}`;

function createSeparator(source: string, options: Omit<Separator, 'pattern'> = {}): Separator {
  return { pattern: new RegExp(source, 'iy'), ...options };
}

/** The syntax between a name and its value. The first separator that yields a secret applies. */
export const SEPARATORS: readonly Separator[] = [
  // A sibling field: Kubernetes' `name` and `value`, a Terraform variable's `default`, a plist's `<string>`.
  createSeparator(
    String.raw`${QUOTE}?(?:</[\w:-]{1,30}>)?[\s,:{>]{1,40}(?:${ATTRIBUTE}){0,5}(?:${QUOTE}?(?:--|\w{1,10}:)?(?:parameter|default_?|current)?(?:value|default|content)${QUOTE}?${SPACE}[:=]${SPACE}|<(?:[\w-]{0,20}value|string)>)`,
  ),
  createSeparator(String.raw`" \{(?:(?!\n\}|variable ")[^]){0,800}?\bdefault${SPACE}=${SPACE}`, {
    prefix: /variable "$/,
  }),
  // A fallback: `${DB_PASSWORD:-abc}`, `env.DB_PASSWORD ?? "abc"`.
  createSeparator(String.raw`:?[-=]|:(?![?+])`, { prefix: /\$\{$/ }),
  createSeparator(
    String.raw`${NAME_END}\s{0,40}(?:(?:\|\||\?\?|\?:|or) |\| ?default[ (]|\.(?:unwrap_or|orElse|getOrElse)\()${BEFORE_STRING}`,
  ),
  createSeparator(`${ASSIGNMENT}(?:${MARKUP}${SPACE}){0,3}`),
  createSeparator(String.raw`${ASSIGNMENT}[(\\]?\r?\n${SPACE}${BEFORE_STRING}(?![^\n]{1,80}["']${SPACE}:)`),
  // The argument after a header's or a variable's name. After a plain "password" it is more often the next in a list.
  createSeparator(
    String.raw`(?<=[_.-]\w{1,30})${QUOTE},\s{0,40}(?:default ?= ?)?${BEFORE_STRING}(?!.[\w.-]{0,40}(?:key|token|secret|password)["'])`,
    {
      prefix: /(?:\( ?|^\s*(?=.--)|[[, ](?=.--))\\?["'](?:--)?$/,
    },
  ),
  createSeparator(String.raw`["'][^\n]{0,160}?default(?:_?value)?(?: ?[=:] ?|\()${BEFORE_STRING}`),
  createSeparator(String.raw`${QUOTE}\)?(?:,|\.\w{1,12}\()\s{0,40}${BEFORE_STRING}`, {
    minimumShape: Shape.mixed,
  }),
  createSeparator(String.raw`(?<=(?:set|with)\w{1,40})\(\s{0,40}${BEFORE_STRING}`),
  // A call or a conversion: `.password("abc1")`, `secret = []byte("abc1")`.
  createSeparator(String.raw`(?:${ASSIGNMENT}(?:new )?[\w.:[\]<>&!]{0,40})?[([{]\s{0,40}${BEFORE_STRING}`, {
    minimumShape: Shape.mixed,
  }),
  createSeparator(
    String.raw`(?:"?(?: [^<>\n]{1,100})?)>\s{0,40}(?:<!\[CDATA\[|(?=[^<\s]{1,400}\s{0,40}</))`,
    {
      prefix: /<(?:\w+:)?$|<\w+ (?:name|key)="$/,
    },
  ),
  // A flag or a directive.
  createSeparator(
    String.raw`[ \t]{1,40}(?:\\\r?\n${SPACE})?(?=${QUOTE}|\S{1,400}(?: +[-\\|&]|[ \t]*(?:\r?\n|$)))(?![-\\=|&])`,
    {
      prefix: /(?:\s--?|^\s*(?:ENV|ARG|#define|setx?|setenv|set -\w+) +|\b(?:login|user) \S+ +)$/,
    },
  ),
  createSeparator(
    String.raw`(?<=[a-z\d][_-][a-z]{1,12}|pass|passwd|pw|auth|(?:[ \t]|[a-z])password)[ \t]{1,40}(?=\S{1,400}[ \t]*(?:\r?\n|$))(?![\\=:{(])`,
    {
      prefix: /^[ \t]*$/,
    },
  ),
  createSeparator(
    String.raw`${QUOTE}?(?:[ \t]{1,40}(?:(?:\d|-|–|—|->|→|\.{3,40}) )?|:\r?\n${SPACE}- )(?![-=])`,
    { minimumShape: Shape.mixed },
  ),
  // A label, with a remark or with its value on a later line.
  createSeparator(
    String.raw`${NAME_END}(?: \([^()\n]{1,40}\)${NAME_END})?${SPACE}(?:[:=]{1,2}|(?=[\r\n<]))(?:\s|${MARKUP}|\x60{3}\w{0,12}\r?\n|[-:>] |\\(?=\r?\n)){0,40}(?=\S{1,400}[ \t]*(?:\r?\n|$))(?![\w.-]{1,80}[:=(]\S{0,400}(?<!=)\s|[\w.-]{1,80}:)`,
    { minimumShape: Shape.mixed },
  ),
];
