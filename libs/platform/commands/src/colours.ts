import { styleText } from 'node:util';

const STYLES = ['bold', 'dim', 'cyan', 'green', 'red', 'yellow'] as const;

export type Colours = Record<(typeof STYLES)[number], (text: string) => string>;

export function createColours(isEnabled: boolean): Colours {
  return Object.fromEntries(
    STYLES.map((style) => [
      style,
      (text: string) => (isEnabled ? styleText(style, text, { validateStream: false }) : text),
    ]),
  ) as Colours;
}
