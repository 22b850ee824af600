import { createRule, type RuleGroup } from './position-rule';
import { NAMED_VALUE } from './secret';
import { PASSWORD_WORD } from './secret-names';
import { Shape } from './value-shape';

/** Anything marked as a literal, or a word with a digit, a symbol or the hyphens of a passphrase. */
const VALUE = String.raw`(?:\x60{1,2}([^\x60\r\n]{4,200})\x60|["“'‘]([^"”'’\s]{4,200})["”'’]|\*\*([^\s]{4,200}?)\*\*|(?=\S{0,60}(?:\d|[!#$%&@]\w|\w-\w{1,20}-\w{1,20}-))([^\s\x60"'(*[<]\S{4,200}?)(?=[.,;)"']{0,2}(?:\s|$)))`;
const SAME_SENTENCE = String.raw`(?:(?![.!]\s|["'][,:]\s["'\w]{0,20}[:"']|\n\s{0,20}(?:[\n#|*"'-]|[\w.-]{1,40}:\s))[^={}]){0,100}?`;
const SECRET_NOUN = String.raw`(?:${PASSWORD_WORD}|\b(?:secret|token|(?:api|access|licen[cs]e|recovery) key|pin|pwd?|credentials))\b`;

/** Sentences: "the password for the VPN is …", "use … as the password", "log in with admin / …". */
export const PROSE_RULES: RuleGroup = {
  kind: NAMED_VALUE,
  keyword: new RegExp(
    String.raw`${PASSWORD_WORD}|secret|token| key|\bp(?:in|wd?)\b|credentials| / |\x60/`,
    'gi',
  ),
  rules: [
    createRule(
      String.raw`(?:${PASSWORD_WORD})(?: (?:is|was|to)(?: now| still)?:?)? (?:\x60([^\x60\r\n]{4,100})\x60|["“]([^"”\r\n]{4,100})["”](?=[.,]?(?:\s|$)))`,
      Shape.plain,
      'i',
    ),
    createRule(
      String.raw`${SECRET_NOUN}${SAME_SENTENCE}(?:\b(?:is|it's|was|to|be|now|still|currently|remains|use|enter|ist|est|es)|[:—–])\s{1,8}${VALUE}`,
      Shape.mixed,
      'i',
    ),
    createRule(
      String.raw`\b(?:use|enter|type|with|paste) ${VALUE} (?:as|for|at|when)\b[\w ]{0,30} ${SECRET_NOUN}`,
      Shape.mixed,
      'i',
    ),
    createRule(
      String.raw`(?<!\S)${VALUE} is (?:the|my|our|your)[\w -]{0,30} (?:${PASSWORD_WORD})(?! [a-z]{4})`,
      Shape.mixed,
      'i',
    ),
    createRule(
      String.raw`\b(?:log ?[io]n|sign in|cred(?:ential)?s|account|user(?:name)?|wi-?fi|${PASSWORD_WORD})\b[^\r\n]{0,60}?[\s(][\x60*"]{0,2}[\w.@\\-]{2,60}(?:[\x60*"]{0,2} / |\x60/)${VALUE}`,
      Shape.mixed,
      'i',
    ),
  ],
};
