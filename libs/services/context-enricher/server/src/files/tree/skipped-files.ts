import { isSecretFile } from '@groundwork/secrets';

/** Why a search skips a file, or a part of it. */
export type OmissionReason = 'size' | 'unreadable' | 'encoding' | 'binary' | 'minified' | 'name' | 'lines';

const LOCK_FILE =
  /(\.lock|\.lockb|\.lockfile|[.-]lock\.(json|ya?ml|hcl))$|(^|\/)(npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved|\.pnp\.[\w.]+)$/;
const MINIFIED = /[.-]min\.(m?js|css)$|\.([cm]?[jt]s|css)\.map$|\.tsbuildinfo$/;
/** Only an optimisation that avoids reading these files. Other binary files are detected by their content. */
const NOT_TEXT =
  /\.(png|jpe?g|gif|webp|avif|ico|bmp|tiff?|psd|svg|mp[34]|mov|webm|wav|ogg|flac|woff2?|ttf|otf|eot|pdf|docx?|xlsx?|pptx?|zip|gz|tgz|bz2|xz|zst|7z|tar|jar|war|whl|class|pyc|[oa]|so|dylib|dll|exe|node|wasm|bin|db|sqlite3?|parquet|onnx|safetensors|mo)$/i;

const SAMPLED_CHARACTERS = 8000;

export function hasBinaryExtension(path: string): boolean {
  return NOT_TEXT.test(path);
}

export function isSkippedByName(path: string): boolean {
  return LOCK_FILE.test(path) || MINIFIED.test(path) || isSecretFile(path);
}

/** Uses git's heuristic: a NUL near the start. */
export function isBinary(text: string): boolean {
  return text.slice(0, SAMPLED_CHARACTERS).includes('\0');
}
