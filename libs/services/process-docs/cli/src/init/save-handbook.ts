import { isDeepStrictEqual } from 'node:util';
import {
  CONFIG_VERSION,
  type ConfigFile,
  parseConfig,
  parseYamlDocument,
  type Settings,
} from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import { ensureStateDirectory, readTextFile, replaceTextFile } from '@groundwork/files';
import type { HandbookChoice } from '@groundwork/process-docs/contract';
import { type Document, isMap, isNode, isScalar, isSeq, YAMLMap, YAMLSeq } from 'yaml';

/** Records a project's handbook in the settings file, and keeps the user's other settings and comments. */
export function saveHandbook(settings: Settings, project: string, choice: HandbookChoice): void {
  const { configFile } = settings;
  const text = readTextFile(configFile);
  const before = parseConfig(text, configFile, settings) as ConfigFile & { handbooks: object };
  const meant = { ...before, handbooks: { ...before.handbooks, [project]: choice } };

  const document = parseYamlDocument(text);
  const root = asMap(document.contents);
  document.contents = root;
  root.set('version', CONFIG_VERSION);
  const handbook = childMap(childMap(root, 'handbooks'), project);
  for (const kind of ['processes', 'checklists'] as const)
    setDirectories(document, handbook, kind, choice[kind]);

  const edited = write(document, text.includes('\r\n') ? '\r\n' : '\n');
  if (edited === undefined || !isDeepStrictEqual(parseConfig(edited, configFile, settings), meant)) {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `${configFile} shares this project's handbook through a YAML anchor, so it was left as it is.`,
      suggestion: `Edit "handbooks" there by hand, or write each project's directories out in full.`,
    });
  }
  ensureStateDirectory(settings);
  replaceTextFile(configFile, edited);
}

function childMap(map: YAMLMap, key: string): YAMLMap {
  const child = asMap(map.get(key, true));
  map.set(key, child);
  return child;
}

/** An empty key may still carry comments, such as its commented-out entries. */
function asMap(node: unknown): YAMLMap {
  return isMap(node) ? node : copyComments(node, new YAMLMap());
}

function setDirectories(
  document: Document,
  handbook: YAMLMap,
  kind: string,
  directories: string[] | undefined,
): void {
  if (!directories) {
    handbook.delete(kind);
    return;
  }
  const old = handbook.get(kind, true);
  const list = isSeq(old) ? old : copyComments(old, new YAMLSeq());
  list.items = directories.map(
    (directory) =>
      list.items.find((item) => isScalar(item) && item.value === directory) ?? document.createNode(directory),
  );
  handbook.set(kind, list);
}

function copyComments<T extends YAMLMap | YAMLSeq>(old: unknown, node: T): T {
  if (isNode(old)) node.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join('\n');
  return node;
}

/** Returns nothing when an alias has lost its anchor. */
function write(document: Document, lineEnding: string): string | undefined {
  try {
    return document.toString({ lineWidth: 0, flowCollectionPadding: false }).replace(/\r?\n/g, lineEnding);
  } catch {
    return undefined;
  }
}
