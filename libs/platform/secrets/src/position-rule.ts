import { createContextSecret, type Secret, type Span } from './secret';
import { getShape, Shape } from './value-shape';

interface PositionRule {
  /** The last capture group that participates in a match is the secret. */
  readonly pattern: RegExp;
  readonly minimumShape: Shape;
}

export interface RuleGroup {
  readonly kind: string;
  /** Must be global. The rules run only near its matches, so every match of a rule must contain one. */
  readonly keyword: RegExp;
  readonly rules: readonly PositionRule[];
}

export const STRING = String.raw`(?:\\?"([^"\r\n]{1,400}?)\\?"|'([^'\r\n]{1,400})')`;

/** The number of characters on each side of a keyword, before the region is extended to whole lines. */
const REGION_MARGIN = 160;

export function createRule(source: string, minimumShape: Shape = Shape.plain, flags = ''): PositionRule {
  return { pattern: new RegExp(source, `dg${flags}`), minimumShape };
}

export function* applyRules(text: string, { kind, keyword, rules }: RuleGroup): Generator<Secret> {
  for (const [offset, regionEnd] of findRegions(text, keyword)) {
    const region = text.slice(offset, regionEnd);
    for (const { pattern, minimumShape } of rules) {
      pattern.lastIndex = 0;
      for (let match; (match = pattern.exec(region));) {
        const [start, end] = match.indices?.findLast((group) => group !== undefined) ?? [0, 0];
        if (getShape(region.slice(start, end)) >= minimumShape)
          yield createContextSecret([offset + start, offset + end], kind);
      }
    }
  }
}

/** Returns non-overlapping ranges of whole lines around the matches of `keyword`. */
function findRegions(text: string, keyword: RegExp): Span[] {
  const regions: [number, number][] = [];
  for (const { index } of text.matchAll(keyword)) {
    const last = regions.at(-1);
    if (last && last[1] >= Math.min(index + REGION_MARGIN, text.length)) continue;
    const end = text.indexOf('\n', index + REGION_MARGIN) + 1 || text.length;
    if (last && last[1] >= index - REGION_MARGIN) last[1] = end;
    else regions.push([index > REGION_MARGIN ? text.lastIndexOf('\n', index - REGION_MARGIN) + 1 : 0, end]);
  }
  return regions;
}
