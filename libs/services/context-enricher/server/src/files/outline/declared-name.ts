export interface Declaration {
  readonly name: string;
  /** True if it contains other declarations, as a class does. */
  readonly isContainer: boolean;
}

const NAME = String.raw`[A-Za-z_$\u00c0-\uffff][\w$\u00c0-\uffff]*`;
const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\([\w: ]+\))?|public|private|protected|internal|static|final|abstract|sealed|open|override|partial|async|unsafe|extern|inline|suspend|data|case|local|typedef|readonly|const(?= fn| enum)|create(?: or replace)?) +){0,5}`;

const CONTAINER = new RegExp(
  String.raw`^${MODIFIERS}(?:class|interface|trait|object|module|defmodule|namespace|mod|protocol|extension|service|record|impl(?:<[^>]*>)?(?: [^{]+ for)?) +(${NAME})`,
);
const BY_KEYWORD = new RegExp(
  String.raw`^${MODIFIERS}(?:func(?: \([^)]*\))?|function ?\*?|def[p]?|fn|fun(?: <[^>]*>)?|sub|proc(?:edure)?|struct(?= \w+ *($|[{<(:;]))|enum|union|type|message|rpc|(?:table|view)(?: if not exists)?|macro_rules!|#define|(?:resource|data) "[^"]*"|variable|output) +"?(?:${NAME}[.:])?(?<name>${NAME})`,
  'i',
);
/** `const x = () =>`, `x: function`, `X.prototype.y = function`. */
const ASSIGNED_FUNCTION = new RegExp(
  String.raw`^${MODIFIERS}(?:(?:const|let|var) )?(?:${NAME}\.){0,3}(?<name>${NAME}) ?[:=] ?(?:async )?(?:function\b|(?:\([^()]*\)|\w+)(?::[^=]+)? =>)`,
);
/** A C-family method or function: an optional type, a name, and parameters followed by a body. */
const SIGNATURE = new RegExp(
  String.raw`^(?:[\w<>[\],.?:*&@]+ +[*&]*){0,8}(?:\w+::)?[#~]?(?<name>${NAME}) ?(?:<[^()]*>)?\((?:[^'"\x60=]|=(?!>))*$`,
);
const TYPED_PARAMETER = /^\w+ ?\((?:void\)|(?!await |not )(?:\w+ ){1,2}\**\w+[,)])/;
const STATEMENT =
  /^(if|else|elif|for|foreach|while|do|switch|case|match|catch|except|try|return|throw|raise|new|await|yield|with|using|lock|synchronized|defer|go|assert|import|from|select|when|unless|func|function|super|print)\b/;
/** Outside any block, a variable or a key is a declaration too. */
const TOP_LEVEL = new RegExp(
  String.raw`^${MODIFIERS}(?:(?:const|let|var|val) +)?["']?(?<name>${NAME}(?:[.-]\w+)*)["']? *(?::(?![:/])|=(?!=))(?! *require\()`,
);

const MAX_CHARACTERS = 240;

/**
 * Returns the declaration on `line`, in any common language. It matches shared patterns and uses no parser.
 */
export function parseDeclaration(line: string, isTopLevel: boolean): Declaration | undefined {
  const code = line.slice(0, MAX_CHARACTERS).trim();
  const container = CONTAINER.exec(code)?.[1];
  if (container !== undefined) return { name: container, isContainer: true };
  const name = (
    BY_KEYWORD.exec(code) ??
    (STATEMENT.test(code)
      ? null
      : (ASSIGNED_FUNCTION.exec(code) ?? matchSignature(code) ?? (isTopLevel ? TOP_LEVEL.exec(code) : null)))
  )?.groups?.name;
  return name === undefined ? undefined : { name, isContainer: false };
}

function matchSignature(code: string): RegExpExecArray | null {
  const match = code.includes('(') && !code.endsWith(';') ? SIGNATURE.exec(code) : null;
  // Without a return type, a typed parameter or an opening brace, the line is a call.
  const isCall =
    match?.groups?.name !== undefined &&
    code.startsWith(match.groups.name) &&
    !/\)[^(),]*\{$/.test(code) &&
    !TYPED_PARAMETER.test(code);
  return isCall ? null : match;
}
