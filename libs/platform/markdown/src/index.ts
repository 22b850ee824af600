export type { Heading } from './headings';
export { MarkdownDocument } from './markdown-document';
export { removeLinkTargets, toPlainText } from './plain-text';
