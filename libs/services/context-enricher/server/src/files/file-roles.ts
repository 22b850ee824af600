/** A file's purpose, which determines its weight for each kind of question. */
export type Role = 'code' | 'docs' | 'config' | 'types' | 'test' | 'example' | 'history' | 'derived';

const createDirectoryPattern = (names: string): string => `(^|/)(${names})/`;
const joinAlternatives = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

const DOCS = joinAlternatives(
  String.raw`\.(md|markdown|mdx|rst|adoc|asciidoc|org|pod|rdoc)$`,
  String.raw`(^|/)(readme|faq|contributing|install)(\.txt)?$`,
  `${createDirectoryPattern('docs?|documentation')}.*\\.(txt|html?)$`,
);

/** The first matching pattern applies. */
const ROLES: readonly (readonly [Role, RegExp])[] = [
  [
    'derived',
    joinAlternatives(
      createDirectoryPattern(
        'node_modules|vendor|vendored|third[_-]?party|site-packages|\\.?venv|dist|generated|__generated__|locales?',
      ),
      String.raw`[._](pb|pb2|pb2_grpc|g|gen|generated|designer|freezed)\.\w+$|(^|/)zz_|\.(snap|golden|po|csv|tsv|log|patch|diff)$`,
    ),
  ],
  [
    'test',
    joinAlternatives(
      createDirectoryPattern(
        String.raw`([\w-]+[._-])?tests?|specs?(?=/.*\.(rb|[jt]s)$)|__(tests|mocks|snapshots|fixtures)__|test[_-]?(data|utils?|suite)|fixtures?|e2e|cypress`,
      ),
      String.raw`[._-](tests?|spec|tst|test-d|fuzz|unittest)\.(?!md$|rst$)\w+$|(^|/)(test_[^/]*|conftest|tests|testutil)\.(?!md$|rst$)\w+$`,
    ),
  ],
  ['test', /[a-z\d](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$/],
  // Excludes com/example, which is a Java package.
  [
    'example',
    joinAlternatives(
      `(?<!com|org)${createDirectoryPattern('_?examples?|samples?|demos?|bench\\w*|fuzz')}`,
      String.raw`\.stories\.\w+$`,
    ),
  ],
  [
    'history',
    /(^|\/)(change(log|s)|history|([\d-]+-)?news|release[-_]?notes|licen[cs]e|copying|notice|authors)([._-][\w.-]*)?(?<=^[^.]*|\/[^./]*|\.(md|rst|txt|adoc))$|(^|\/)change(log|set)s?(\.d)?\/(?!.*\.(go|py|[jt]s|java|rs)$)/i,
  ],
  ['docs', DOCS],
  ['types', /\.d\.[cm]?ts$|\.pyi$|\.rb[is]$/],
  [
    'config',
    /\.(json[c5l]?|ya?ml|toml|ini|cfg|conf|properties|xml|txt|tf|hcl|bicep|gradle|csproj|mod)$|(^|\/)(\.[^/]*|(docker|container|make)file[^/]*)$/i,
  ],
];

const GENERATED = /do not (edit|modify)|@generated|auto-?generated|automatically generated/i;

export function getFileRole(path: string): Role {
  return ROLES.find(([, pattern]) => pattern.test(path))?.[0] ?? 'code';
}

/** Code generators put a notice at the start of their output. */
export function isGenerated(text: string): boolean {
  return GENERATED.test(text.slice(0, 400));
}
