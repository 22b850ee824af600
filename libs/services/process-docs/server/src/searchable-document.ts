import path from 'node:path';
import type { Searchable } from '@groundwork/search';
import { getLastSegment } from './document-names';
import type { HandbookDocument } from './handbook-document';

const PASSAGE_CHARACTERS = { minLength: 200, maxLength: 600 };

export function toSearchable({ name, markdown, summary, metadata }: HandbookDocument): Searchable {
  const { title, description } = summary;
  return {
    title,
    name: `${getLastSegment(name)} ${markdown.getField('name') ?? ''}`,
    group: path.posix.dirname(name),
    summary: [description, ...metadata.map(([, value]) => value)].join('\n'),
    outline: markdown.headings.map(({ text }) => text).filter((text) => text !== title),
    passages: markdown.splitPassages(PASSAGE_CHARACTERS),
  };
}
