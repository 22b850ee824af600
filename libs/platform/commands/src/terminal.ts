import { stripVTControlCharacters } from 'node:util';
import type { ErrorPayload } from '@groundwork/contracts';
import { validateRounded } from '@groundwork/json';
import { type Colours, createColours } from './colours';

/** Results go to stdout, and everything else to stderr. */
export class Terminal {
  readonly colours: Colours;
  /** Infinity when stdout is piped, so that scripts get untruncated values. */
  readonly width: number;
  private readonly stderrColours: Colours;

  constructor(
    private readonly stdout: NodeJS.WriteStream = process.stdout,
    private readonly stderr: NodeJS.WriteStream = process.stderr,
  ) {
    this.colours = createStreamColours(stdout);
    this.stderrColours = createStreamColours(stderr);
    this.width = stdout.isTTY && stdout.columns > 0 ? stdout.columns : Infinity;
  }

  print(text: string): void {
    this.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  }

  printJson(value: unknown): void {
    // JSON.stringify escapes C0 control characters, but terminals also interpret C1 control characters.
    this.print(
      JSON.stringify(value, undefined, 2).replace(
        /[\x7f-\x9f]/g,
        (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
      ),
    );
  }

  printNote(text: string): void {
    this.stderr.write(`${this.stderrColours.dim(stripControlCharacters(text))}\n`);
  }

  /** Replaces the status line, if stderr is a TTY. An empty `text` clears it. */
  setStatus(text: string): void {
    if (!this.stderr.isTTY) return;
    const line = stripControlCharacters(text)
      .replace(/\s+/g, ' ')
      .slice(0, Math.max(this.stderr.columns - 1, 20));
    this.stderr.write(`\r\x1b[K${this.stderrColours.dim(line)}`);
  }

  printError({ code, message, suggestion }: ErrorPayload): void {
    this.stderr.write(
      `${this.stderrColours.red(code)} ${stripControlCharacters(message)}\n${stripControlCharacters(suggestion)}\n`,
    );
  }
}

function createStreamColours(stream: NodeJS.WriteStream): Colours {
  return createColours(stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb');
}

/** Prevents untrusted text from moving the cursor, setting the window title or writing to the clipboard. */
function stripControlCharacters(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Returns a copy of the JSON `value` with control characters removed from every string. */
export function toPrintable<T>(value: T): T {
  return validateRounded(
    value,
    (rounded) =>
      JSON.parse(JSON.stringify(rounded), (_key, member: unknown) =>
        typeof member === 'string' ? stripControlCharacters(member) : member,
      ) as T,
  );
}
