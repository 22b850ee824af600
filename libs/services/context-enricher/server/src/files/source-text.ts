/** A file's text with access by 1-based line number. Line offsets are computed on demand. */
export class SourceText {
  readonly text: string;
  private readonly lineStarts = [0];

  constructor(text: string) {
    // In a text with line feeds, a lone CR is not a line break, as in git and grep.
    this.text = text.includes('\r') ? text.replace(text.includes('\n') ? /\r\n/g : /\r/g, '\n') : text;
  }

  get lineCount(): number {
    this.getLineStart(Infinity);
    return this.lineStarts.length - 1;
  }

  /** Returns `line`, or the last line if the text is shorter. It scans no further than necessary. */
  clampLine(line: number): number {
    return this.getLineStart(line) < this.text.length ? line : Math.min(line, this.lineCount);
  }

  /** The line range is inclusive. */
  getLines(startLine: number, endLine = startLine): string {
    return this.text.slice(this.getLineStart(startLine), this.getLineEnd(endLine));
  }

  getLineStart(line: number): number {
    const { lineStarts, text } = this;
    for (let last = lineStarts[lineStarts.length - 1] ?? 0; lineStarts.length < line && last < text.length;) {
      lineStarts.push((last = text.indexOf('\n', last) + 1 || text.length + 1));
    }
    return lineStarts[line - 1] ?? text.length + 1;
  }

  getLineEnd(line: number): number {
    return this.getLineStart(line + 1) - 1;
  }

  findLine(offset: number): number {
    let line = 1;
    while (this.getLineEnd(line) < offset && offset <= this.text.length) line++;
    return line;
  }
}
