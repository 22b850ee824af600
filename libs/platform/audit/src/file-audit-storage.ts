import { closeSync, createReadStream, openSync, readdirSync, rmSync, statSync, writeSync } from 'node:fs';
import path from 'node:path';
import type { Settings } from '@groundwork/config';
import { ensureStateDirectory, getErrorCode } from '@groundwork/files';
import { readLines } from '@groundwork/text';
import { type AuditStorage, DAY_MS } from './audit-storage';

const FILE_NAME = /^\d{4}-\d\d-\d\d\.\d{4,}\.jsonl$/;
/** Retention deletes whole files, so each file is limited to `audit.bytes` divided by this number. */
const FILES_IN_FULL_LOG = 20;
/** How long a file stays open before its date, its size and its existence are checked again. */
const REOPEN_MS = 100;

interface OpenFile {
  readonly descriptor: number;
  readonly expiresAt: number;
  remainingBytes: number;
}

/** Starts a new numbered file each day and at the size limit. Files are never renamed, so processes need no lock. */
export class FileAuditStorage implements AuditStorage {
  private day = '';
  private fileNumber = 0;
  private output: OpenFile | undefined;
  /** After a failed write, the byte length of the complete lines that were written. The retry skips them. */
  private writtenBytes = 0;

  constructor(private readonly settings: Pick<Settings, 'home' | 'audit'>) {}

  append(lines: string): Promise<void> {
    // Reopen the file: a write call depends on these lines, so they must not go to a deleted file.
    this.closeOutput();
    this.appendSync(lines);
    return Promise.resolve();
  }

  /** If this throws, the next append must pass the same `lines`. */
  appendSync(lines: string): void {
    const output = this.openOutput();
    // The empty line separates these lines from one that a full disk truncated.
    const bytes = Buffer.from(`\n${lines}`);
    let offset = this.writtenBytes;
    try {
      while (offset < bytes.length) offset += writeSync(output.descriptor, bytes, offset);
    } catch (error) {
      this.writtenBytes = bytes.lastIndexOf('\n', offset);
      throw error;
    }
    this.writtenBytes = 0;
    output.remainingBytes -= bytes.length;
  }

  async *read(since: Date): AsyncIterable<string> {
    for (const name of this.listFiles().filter((fileName) => fileName >= formatDay(since))) {
      try {
        yield* readLines(createReadStream(this.getFilePath(name)));
      } catch (error) {
        // Another process may have just pruned it.
        if (getErrorCode(error) !== 'ENOENT') throw error;
      }
    }
  }

  close(): Promise<void> {
    this.closeOutput();
    return Promise.resolve();
  }

  private openOutput(): OpenFile {
    const now = Date.now();
    if (this.output && now < this.output.expiresAt && this.output.remainingBytes > 0) return this.output;
    this.closeOutput();
    const file = this.selectCurrentFile();
    return (this.output = {
      remainingBytes: this.settings.audit.bytes / FILES_IN_FULL_LOG - this.getFileSize(path.basename(file)),
      // A query selects files by their date, so none stays open past midnight.
      expiresAt: Math.min(now + REOPEN_MS, now - (now % DAY_MS) + DAY_MS),
      descriptor: openSync(file, 'a', 0o600),
    });
  }

  private closeOutput(): void {
    if (this.output) closeSync(this.output.descriptor);
    this.output = undefined;
  }

  private selectCurrentFile(): string {
    const today = formatDay(new Date());
    const getFileName = (): string => `${today}.${String(this.fileNumber).padStart(4, '0')}.jsonl`;
    const maxFileBytes = this.settings.audit.bytes / FILES_IN_FULL_LOG;
    if (
      today !== this.day ||
      this.getFileSize(getFileName()) >= maxFileBytes ||
      this.getFileSize(getFileName()) === 0
    ) {
      const latestFileName = this.listFiles().findLast((fileName) => fileName.startsWith(today));
      this.day = today;
      this.fileNumber = Number(latestFileName?.split('.')[1] ?? 1);
      if (this.getFileSize(getFileName()) >= maxFileBytes) this.fileNumber++;
      this.pruneFiles(this.settings.audit.bytes - maxFileBytes, getFileName());
    }
    return this.getFilePath(getFileName());
  }

  private pruneFiles(maxBytes: number, currentFileName: string): void {
    const oldestDay = formatDay(new Date(Date.now() - this.settings.audit.days * DAY_MS));
    let bytes = 0;
    for (const name of this.listFiles().reverse()) {
      if (name >= currentFileName) continue;
      bytes += this.getFileSize(name);
      if (name < oldestDay || bytes > maxBytes) rmSync(this.getFilePath(name), { force: true });
    }
  }

  private listFiles(): string[] {
    return readdirSync(ensureStateDirectory(this.settings, 'audit'))
      .filter((name) => FILE_NAME.test(name))
      .sort();
  }

  private getFileSize(name: string): number {
    return statSync(this.getFilePath(name), { throwIfNoEntry: false })?.size ?? 0;
  }

  private getFilePath(name: string): string {
    return path.join(this.settings.home, 'audit', name);
  }
}

function formatDay(time: Date): string {
  return time.toISOString().slice(0, 10);
}
