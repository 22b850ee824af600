import type { Secret } from './secret';

/**
 * Credentials that their issuers have made recognisable. Most prefixes and lengths are those that the default rules of
 * gitleaks (https://github.com/gitleaks/gitleaks, MIT) list at commit 5f6ec56c. Lengths are lower bounds, since issuers
 * extend them. Every repeat is bounded or final, so matching is linear.
 */
const FORMATS: Readonly<Record<string, readonly RegExp[]>> = {
  'AWS key': [
    /(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z\d])[A-Z\d]{16}/,
    /ABSK[A-Za-z\d+/=]{100,}/,
    /bedrock-api-key-[\w+/=]{28,}/,
  ],
  'GitHub token': [/gh[pousr]_[A-Za-z\d]{30,}/, /github_pat_\w{40,}/],
  'GitLab token': [
    /gl(?:pat|dt|rt|ptt|cbt|ffct|ft|imt|agent|oas|soat)-[\w-]{20,}(?:\.[\da-z.]{9,12})?/,
    /GR1348941[\w-]{20,}/,
  ],
  'Slack token': [/(?:xox[abcdeoprs]|xapp)-(?=[\w-]{0,40}\d)[A-Za-z\d-]{10,}/],
  webhook: [
    /(?:https:\/\/)?hooks\.slack\.com\/(?:services|workflows|triggers)\/[\w/]{20,}/,
    /(?:https:\/\/)?discord(?:app)?\.com\/api\/webhooks\/\d{10,20}\/[\w-]{30,}/,
    /(?:https:\/\/[\w-]{1,63}\.)?webhook\.office\.com\/webhookb2\/[\w@/-]{60,}/,
  ],
  'Telegram token': [/(?:bot)?\d{8,10}:AA[\w-]{30,}/],
  'payment provider key': [
    /[sr]k_(?:live|test|prod)_[A-Za-z\d]{16,}/,
    /whsec_[A-Za-z\d+/=]{24,}/,
    /sq0(?:atp|csp)-[\w-]{22,}/,
    /FLWSECK(?:_TEST)?-[\w-]{12,}/,
    /shp(?:at|ss|ca|pa)_[a-fA-F\d]{32}/,
  ],
  'model provider key': [
    /sk-(?=[\w-]{0,80}\d)[\w-]{32,}/,
    /(?:hf_|api_org_|r8_)[A-Za-z\d]{30,}/,
    /(?:gsk_|pplx-|xai-)[A-Za-z\d]{40,}/,
  ],
  'Google key': [/AIza[\w-]{35}/, /GOCSPX-[\w-]{20,}/, /ya29\.[\w.-]{30,}/],
  'package registry token': [
    /npm_[A-Za-z\d]{36}/,
    /pypi-AgE[\w-]{40,}/,
    /dckr_[po]at_[\w-]{20,}/,
    /(?:rubygems|CLOJARS)_[a-z\d]{48,}/,
    /(?:AKCp|cmVmd)[A-Za-z\d]{59,}/,
  ],
  'e-mail provider key': [
    /SG\.[\w-]{16,32}\.[\w-]{30,}/,
    /xkeysib-[a-f\d]{64}-\w{16}/,
    /key-[a-f\d]{32}\b/,
    /[a-f\d]{32}-us\d\d?\b/,
  ],
  'secret manager token': [
    /hv[sbr]\.[\w-]{24,}/,
    /dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}/,
    /ops_eyJ[\w+/=]{100,}/,
    /A3-[A-Z\d]{6}-[A-Z\d-]{11,12}(?:-[A-Z\d]{5}){3}/,
    /AGE-SECRET-KEY-1[A-Z\d]{50,}/,
  ],
  'Entra client secret': [/[\w~.]{3}\dQ~[\w~.-]{31,34}/],
  'cloud platform token': [
    /do[opr]_v1_[a-f\d]{64}/,
    /LTAI[A-Za-z\d]{20}/,
    /dapi[a-f\d]{32}/,
    /(?:HRKU-AA|fo1_|sha256~|tk-us-)[\w-]{43,}/,
    /fm(?:1[ar]|2)_[\w+/=]{100,}/,
    /v1\.0-[a-f\d]{24}-[a-f\d]{146}/,
    /[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}/,
    /pscale_(?:tkn|oauth|pw)_[\w=.-]{32,}/,
    /pul-[a-f\d]{40}/,
  ],
  'monitoring token': [
    /(?:glc_|glsa_|eyJrIjoi|sntry[su]_)[\w+/=]{32,}/,
    /dt0c01\.[A-Za-z\d]{24}\.[A-Za-z\d]{64}/,
    /NR(?:AK|II)-[\w-]{27,}/,
  ],
  'API key': [
    /(?:tvly|ctx7sk)-[\w-]{20,}/,
    /(?:lin_api_|ntn_|pnu_|rdme_|sgp_|EZ[AT]K|p8e-|ico-)[A-Za-z\d]{32,}/,
    /(?:duffel|shippo)_(?:live|test)_[\w=-]{40,}/,
    /(?:ATATT3|fio-u-|s-s4t2(?:ud|af)-)[\w=-]{60,}/,
    /PMAK-[a-f\d]{24}-[a-f\d]{34}/,
    /pat[A-Za-z\d]{14}\.[a-f\d]{64}/,
    /[ps]at\.[\w-]{22}\.\w{24}\.\w{20}/,
    /SK[a-f\d]{32}\b/,
    /API-[A-Z\d]{26}\b/,
  ],
  'JSON web token': [/eyJ[\w-]{8,2000}\.eyJ[\w-]{8,16000}\.[\w-]*/],
};

const KINDS = Object.keys(FORMATS);
const GROUPS = Object.values(FORMATS).map(
  (patterns) => `(${patterns.map(({ source }) => source).join('|')})`,
);
/** A token starts a word, or follows an escape such as `\n` or `%3D`. Its groups are in the order of `KINDS`. */
const TOKEN = new RegExp(
  String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}))(?:${GROUPS.join('|')})`,
  'g',
);
/** No token is shorter, so only these runs are matched against the formats. */
const LONG_RUN = /[\w.~+/=:@%\\-]{15,20000}/g;

export function findTokens(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: run, index } of text.matchAll(LONG_RUN)) {
    if (!/\d|[\w-]{20}/.test(run)) continue;
    TOKEN.lastIndex = 0;
    for (let match; (match = TOKEN.exec(run));) {
      if (/x{10}$/i.test(match[0])) continue;
      const kind = KINDS[match.indexOf(match[0], 1) - 1] ?? 'token';
      secrets.push({ kind, isCertain: true, start: index + match.index, end: index + TOKEN.lastIndex });
    }
  }
  return secrets;
}
