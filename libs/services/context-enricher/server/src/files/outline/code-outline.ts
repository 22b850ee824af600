import type { SourceText } from '../source-text';
import { parseDeclaration } from './declared-name';
import { fitsOnePassage, type Outline, type OutlinePassage, splitPassage } from './passage';

/** A line, the lines indented under it, and the comments and annotations above it. */
interface Block {
  readonly startLine: number;
  endLine: number;
  /** The block's first line of code. */
  headLine?: number;
}

type Owner = Pick<OutlinePassage, 'title' | 'titleLine'>;

const BLANK = -1;
/** The indent assigned to a line that belongs to the enclosing block whatever its real indent. */
const INNER = 2 ** 30;
const LONG_STRING = /("""|'''|`)(?<=(?:[=(,:]|return) ?[rf]?\1)[^]*?\1/g;
/** In these languages `retry:` is a label and `public:` an access specifier. In others they are keys. */
const C_FAMILY = /\.([ch](pp|xx)?|cc|hh|mm?|go|cs|java)$/i;
const LABEL = /\w+:$/my;
/** C often has a function's return type on the line above its name. */
const TYPE_ABOVE = /\w[\w *]{0,80}\n\w+ ?\(/y;
/** YAML allows list items at the same indent as their key. */
const LIST_ITEM = /- /y;
const COMMENT_OR_DIRECTIVE = /\/\/|#(?!define|!?\[)/y;
const CLOSING = /[)\]}]/y;
const OPENING_BRACE = /\{$/my;
/** Comments, annotations and directives, which belong to the code that follows them. */
const PREFACE = /\/[/*]|\*(?:[ /]|$)|#(?!define|\w+ ?\()|@\w|--|;;|\[[A-Z]|<!--|template ?</my;
/** Lines that continue a block although they are not indented. */
const CONTINUATION = /[)\]}]|\{$|<\/|(?:end|fi|done|esac|else|elif|except|finally|rescue|where)\b/my;

/**
 * Line counts. A container up to `container` is one passage, a declaration under `declaration` is merged with
 * its neighbours, and merging stops at `run`.
 */
const LINE_THRESHOLDS = { container: 20, declaration: 3, run: 30 };
const MAX_DEPTH = 6;

/** Splits code or settings into declarations by indentation. */
export class CodeOutline implements Outline {
  readonly passages: OutlinePassage[] = [];
  readonly names: string[] = [];
  private readonly isCFamily: boolean;
  private readonly indents: Int32Array;
  /** Whether the last passage consists of short blocks, so that the next one may be merged into it. */
  private isLastMergeable = false;

  constructor(
    file: string,
    private readonly source: SourceText,
  ) {
    const { text, lineCount } = source;
    this.isCFamily = C_FAMILY.test(file);
    this.indents = new Int32Array(lineCount + 1);
    for (let line = 1; line <= lineCount; line++) {
      const start = source.getLineStart(line);
      let offset = start;
      while (text[offset] === ' ' || text[offset] === '\t') offset++;
      this.indents[line] = offset === text.length || text[offset] === '\n' ? BLANK : offset - start;
      if (this.isCFamily && text[source.getLineEnd(line) - 1] === ':' && this.matchesLine(LABEL, line))
        this.indents[line] = INNER;
    }
    this.markLongStrings();
    this.markUnindentedComments();
    this.splitBlocks(1, lineCount, {}, 0);
  }

  private markLongStrings(): void {
    const { source, indents } = this;
    let line = 1;
    for (const { 0: string, index } of source.text.matchAll(LONG_STRING)) {
      for (; source.getLineStart(line) < index + string.length; line++) {
        if (source.getLineStart(line) > index && indents[line] !== BLANK) indents[line] = INNER;
      }
    }
  }

  /** A directive or commented-out code may be unindented in the middle of a block. */
  private markUnindentedComments(): void {
    const { indents } = this;
    let isInside = false;
    for (let line = indents.length - 1; line > 0; line--) {
      if (indents[line] === BLANK) continue;
      if (indents[line] !== 0) isInside = true;
      else if (!this.matchesLine(COMMENT_OR_DIRECTIVE, line)) isInside = this.matchesLine(CLOSING, line);
      else if (isInside) indents[line] = INNER;
    }
  }

  private splitBlocks(startLine: number, endLine: number, owner: Owner, depth: number): void {
    for (const block of this.findBlocks(startLine, endLine)) {
      const { headLine } = block;
      const isTopLevel = depth === 0 || (depth === 1 && owner.title === undefined);
      const declared =
        headLine === undefined ? undefined : parseDeclaration(this.source.getLines(headLine), isTopLevel);
      if (declared) this.names.push(declared.name);
      const blockOwner = declared ? { title: declared.name, titleLine: headLine } : owner;
      const length = block.endLine - block.startLine + 1;
      const isDivided = declared?.isContainer
        ? length > LINE_THRESHOLDS.container
        : !fitsOnePassage(this.source, block.startLine, block.endLine);

      if (isDivided && headLine !== undefined && headLine < block.endLine && depth < MAX_DEPTH) {
        this.isLastMergeable &&= !declared;
        const headEnd = this.matchesLine(OPENING_BRACE, headLine + 1) ? headLine + 1 : headLine;
        this.addMergeable({ startLine: block.startLine, endLine: headEnd, ...blockOwner }, blockOwner);
        this.splitBlocks(headEnd + 1, block.endLine, blockOwner, depth + 1);
        this.isLastMergeable &&= !declared;
      } else if (declared && length >= LINE_THRESHOLDS.declaration) {
        this.addPassage({ startLine: block.startLine, endLine: block.endLine, ...blockOwner }, false);
      } else {
        this.addMergeable({ startLine: block.startLine, endLine: block.endLine, ...blockOwner }, owner);
      }
    }
  }

  private addMergeable(passage: OutlinePassage, owner: Owner): void {
    const last = this.isLastMergeable ? this.passages.at(-1) : undefined;
    const canMerge =
      last &&
      (last.endLine - last.startLine < LINE_THRESHOLDS.run || passage.endLine - passage.startLine < 2);
    if (!canMerge || !fitsOnePassage(this.source, last.startLine, passage.endLine))
      return this.addPassage(passage, true);
    this.passages[this.passages.length - 1] = {
      startLine: last.startLine,
      endLine: passage.endLine,
      ...owner,
    };
  }

  private addPassage(passage: OutlinePassage, isMergeable: boolean): void {
    for (const piece of splitPassage(this.source, passage)) this.passages.push(piece);
    this.isLastMergeable = isMergeable;
  }

  private findBlocks(startLine: number, endLine: number): Block[] {
    const { indents } = this;
    let level = INNER - 1;
    for (let line = startLine; line <= endLine; line++) {
      const indent = indents[line] ?? BLANK;
      if (
        indent !== BLANK &&
        indent < level &&
        !this.matchesLine(PREFACE, line) &&
        !this.matchesLine(CONTINUATION, line)
      )
        level = indent;
    }

    const blocks: Block[] = [];
    let block: Block | undefined;
    for (let line = startLine; line <= endLine; line++) {
      const indent = indents[line] ?? BLANK;
      if (indent === BLANK) continue;
      const isOuter = indent === level && !this.continuesBlock(block, line);
      const followsPreface = block?.headLine === undefined && block?.endLine === line - 1;
      if (!block || (isOuter && !followsPreface)) blocks.push((block = { startLine: line, endLine: line }));
      if (isOuter && !this.isPreface(line)) block.headLine = line;
      block.endLine = line;
    }
    return blocks;
  }

  private continuesBlock(block: Block | undefined, line: number): boolean {
    if (this.matchesLine(CONTINUATION, line)) return true;
    return (
      block?.headLine !== undefined &&
      this.matchesLine(LIST_ITEM, line) &&
      !this.matchesLine(LIST_ITEM, block.headLine)
    );
  }

  private isPreface(line: number): boolean {
    return this.matchesLine(PREFACE, line) || (this.isCFamily && this.matchesLine(TYPE_ABOVE, line));
  }

  private matchesLine(pattern: RegExp, line: number): boolean {
    pattern.lastIndex = this.source.getLineStart(line) + (this.indents[line] ?? 0);
    return pattern.test(this.source.text);
  }
}
