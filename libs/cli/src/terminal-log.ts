import type { Terminal } from '@groundwork/commands';

interface LogRecord {
  readonly msg?: string;
  readonly level: string;
  readonly server?: string;
  readonly reason?: string;
  readonly suggestion?: string;
}

/** Formats warnings as plain text. Errors stay JSON, because a bug report needs their fields. */
export function createTerminalLogDestination(terminal: Terminal): { write(line: string): void } {
  return {
    write(line) {
      const { msg = '', level, server, reason, suggestion } = JSON.parse(line) as LogRecord;
      const serverPrefix = server !== undefined && !msg.includes(`${server}:`) ? `${server}:` : undefined;
      terminal.setStatus('');
      terminal.printNote(
        level === 'warn'
          ? [serverPrefix, msg, reason && `(${reason})`, suggestion].filter(Boolean).join(' ')
          : line.trimEnd(),
      );
    },
  };
}
