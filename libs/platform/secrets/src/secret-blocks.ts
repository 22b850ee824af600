import { createContextSecret, type Secret } from './secret';
import { getMinimumShape } from './secret-names';
import { findTableSecrets } from './table-secrets';
import { getLinePrefix, getSyntax, matchAtOffset } from './text-context';
import { Shape } from './value-shape';

/**
 * The body is base64, plus any quotes, escapes and headers of the embedding format. The end may be truncated.
 */
const PRIVATE_KEY =
  /(?:-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|BEGIN SSH2 ENCRYPTED PRIVATE KEY ----|-----BEGIN OpenVPN Static key V1-----)((?:[^-]|-(?!---)){0,20000})|Private-Lines: \d{1,3}\s{1,40}((?:[A-Za-z0-9+/=]{1,80}\s{1,40}){1,100})/dg;
const KEY_MATERIAL = /[A-Za-z0-9+/]{20}/;

const SECRET_KIND = /kind:[ \t]{0,40}["']?Secret\b/;
const SECRET_DATA = /^( {0,40})(?:data|stringData):[ \t]*\r?\n((?:\1[ \t].*\r?(?:\n|$)|\r?\n){1,2000})/dgm;

const BLOCK_SCALAR = /: [|>][+-]?[ \t]{0,40}\r?\n/g;
const HEREDOC = /<<[-~<]?["']?([A-Z]{2,20})["']?\r?\n((?:[^\n]{0,400}\n){1,40}?)[ \t]{0,40}\1\b/dg;

/** Finds multi-line secrets, whose lines may be recognisable only from the lines above them. */
export function findBlockSecrets(text: string, file?: string): Secret[] {
  return [
    ...findPrivateKeys(text),
    ...findKubernetesSecrets(text),
    ...findBlockScalars(text),
    ...findHeredocs(text),
    ...findTableSecrets(text, getSyntax(file)),
  ];
}

function* findPrivateKeys(text: string): Generator<Secret> {
  for (const { indices } of text.matchAll(PRIVATE_KEY)) {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? [0, 0];
    if (KEY_MATERIAL.test(text.slice(start, Math.min(end, start + 400))))
      yield { kind: 'private key', isCertain: true, start, end };
  }
}

/** In YAML, the value of `password: |` is the more deeply indented lines below it. */
function* findBlockScalars(text: string): Generator<Secret> {
  let end = 0;
  for (const { 0: indicator, index } of text.matchAll(BLOCK_SCALAR)) {
    const [, indent, name = ''] = /^([ -]{0,40})(\w[\w.-]*)$/.exec(getLinePrefix(text, index)) ?? [];
    if (index < end || indent === undefined || (getMinimumShape(name) ?? Infinity) > Shape.mixed) continue;
    const start = index + indicator.length;
    const deeperLines = new RegExp(String.raw`(?: {${indent.length + 1}}.*\r?(?:\n|$)|\r?\n){0,2000}`, 'y');
    end = start + (matchAtOffset(deeperLines, text, start)?.[0].length ?? 0);
    yield createContextSecret([start, end]);
  }
}

function* findHeredocs(text: string): Generator<Secret> {
  for (const { indices, index } of text.matchAll(HEREDOC)) {
    const name = /([\w.-]{1,60})["']? {0,20}[:=] ?(?:\$\(cat )?$/.exec(getLinePrefix(text, index))?.[1] ?? '';
    if (indices?.[2] && getMinimumShape(name) === Shape.plain) yield createContextSecret(indices[2]);
  }
}

function* findKubernetesSecrets(text: string): Generator<Secret> {
  if (!SECRET_KIND.test(text)) return;
  let offset = 0;
  for (const manifest of text.split(/^(?=---)/m)) {
    for (const { indices } of SECRET_KIND.test(manifest) ? manifest.matchAll(SECRET_DATA) : []) {
      const [start, end] = indices?.[2] ?? [0, 0];
      yield createContextSecret([offset + start, offset + end], 'Kubernetes Secret');
    }
    offset += manifest.length;
  }
}
