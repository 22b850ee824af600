export { needsExactParse, parseExactJson, tryParseExactJson } from './exact-json';
export {
  ExactNumber,
  hasExactNumber,
  isJsonObject,
  mapExactNumbers,
  restoreNumbers,
  roundNumbers,
  validateRounded,
} from './exact-number';
export { estimateJsonBytes } from './json-size';
export { NumberPlaceholders } from './number-placeholders';
export { tryParseJson } from './try-parse-json';
