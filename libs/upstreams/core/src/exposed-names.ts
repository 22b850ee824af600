import { createHash } from 'node:crypto';

/** Clients allow 64 characters, and VS Code's prefix uses the rest. */
const MAX_NAME_LENGTH = 46;
const MAX_PREFIX_LENGTH = 16;

/** Assigns each upstream tool or prompt a stable name that is valid in every client. */
export class ExposedNames {
  private readonly owners = new Map<string, string>();

  constructor(reserved: Iterable<string> = []) {
    for (const name of reserved) this.owners.set(name, 'reserved');
  }

  /** `<prefix>_<name>` where that is valid and free. Any other name ends in a hash, and depends on no other server. */
  assign(server: string, prefix: string, name: string): string {
    const owner = JSON.stringify([server, name]);
    const preferredName = joinName(prefix, name);
    const isAvailable =
      preferredName.length <= MAX_NAME_LENGTH &&
      /^[\w-]+$/.test(preferredName) &&
      (this.owners.get(preferredName) ?? owner) === owner;
    if (isAvailable) {
      this.owners.set(preferredName, owner);
      return preferredName;
    }
    const hash = hashToolName(server, name);
    return `${joinName(shortenPrefix(prefix), sanitizeName(name)).slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`;
  }

  /** Frees the names of servers that are no longer configured. */
  retainServers(servers: readonly string[]): void {
    for (const [name, owner] of this.owners) {
      if (owner !== 'reserved' && !servers.some((server) => owner.startsWith(`[${JSON.stringify(server)},`)))
        this.owners.delete(name);
    }
  }
}

/** Whether `exposedName` could belong to the server with `prefix`. This needs no connection. */
export function matchesServerPrefix(prefix: string, exposedName: string): boolean {
  return (
    exposedName.startsWith(joinName(prefix, '')) ||
    exposedName.startsWith(joinName(shortenPrefix(prefix), ''))
  );
}

/** Converts a `pattern` written for an exposed name into one for the tool's unprefixed `name`. */
export function removeServerPrefix(pattern: string, server: string, prefix: string, name: string): string {
  if (/-[\da-f]{8}$/.test(pattern) && pattern.endsWith(hashToolName(server, name))) return name;
  const matchedPrefix = [prefix, shortenPrefix(prefix)]
    .map((candidate) => joinName(candidate, '').toLowerCase())
    .find((candidate) => pattern.toLowerCase().startsWith(candidate));
  return pattern.slice(matchedPrefix?.length);
}

function hashToolName(server: string, name: string): string {
  return createHash('sha256')
    .update(JSON.stringify([server, name]))
    .digest('hex')
    .slice(0, 8);
}

function joinName(prefix: string, name: string): string {
  return prefix ? `${prefix}_${name}` : name;
}

/** Keeps the end, which is the distinctive part of a name such as `io.github.upstash/context7`. */
function shortenPrefix(prefix: string): string {
  return sanitizeName(prefix).slice(-MAX_PREFIX_LENGTH).replace(/^-+/, '');
}

function sanitizeName(text: string): string {
  return text.replace(/[^\w-]+/g, '-');
}
