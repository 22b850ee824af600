export { decodeCursor, encodeCursor } from './cursor';
export { formatDidYouMean } from './did-you-mean';
export { getEditDistance } from './edit-distance';
export { formatZodIssue } from './format-zod-issue';
export { readLines } from './read-lines';
export { splitLines } from './split-lines';
export { truncateText } from './truncate-text';
export { matchesPattern, matchesSegments } from './wildcard';
