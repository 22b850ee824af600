import type { ClientName, ServerFile } from '@groundwork/upstreams/config';

/** The location of Groundwork's entry in a client's config file. */
export interface EntryLocation {
  readonly client: ClientName;
  readonly file: ServerFile;
  readonly name: string;
  readonly project: string;
}

export interface MoveOutcome {
  readonly name: string;
  readonly detail: string;
  readonly suggestion?: string;
}
