export const CLIENT_NAMES = ['claude-code', 'claude-desktop', 'vscode', 'cursor', 'codex'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

/** Whether a file is user-level or part of the project's checkout. */
export const SCOPES = ['user', 'project'] as const;
export type Scope = (typeof SCOPES)[number];
