import { randomUUID } from 'node:crypto';
import type { ExactNumber } from './exact-number';

/** Strings that carry exact numbers through code that accepts only plain JSON values. */
export class NumberPlaceholders {
  private prefix: string | undefined;

  readonly create = (number: ExactNumber): string => `${(this.prefix ??= randomUUID())}:${number.text}`;

  /** Returns `json` with the number's text in place of each placeholder. */
  resolve(json: string): string {
    if (this.prefix === undefined) return json;
    return json.replace(new RegExp(`"${this.prefix}:([-+.\\deE]+)"`, 'g'), '$1');
  }
}
