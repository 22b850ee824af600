import ts from 'typescript';

/** @typedef {import('@nx/devkit').Tree} Tree */

/**
 * @param {Tree} tree
 * @param {string} file
 * @returns {string}
 */
export const readText = (tree, file) => tree.read(file, 'utf8') ?? '';

/**
 * Adds a line after the last import, or at the end of a file that has none.
 * @param {Tree} tree
 * @param {string} file
 * @param {string} line
 * @returns {void}
 */
export function addImport(tree, file, line) {
  const source = parseSource(tree, file);
  const offset = (source.statements.findLast(ts.isImportDeclaration) ?? source.statements.at(-1))?.end ?? 0;
  replaceRange(tree, file, offset, offset, `\n${line}`);
}

/**
 * Appends `item` to the first array literal in the initializer of the variable or property `name`.
 * @param {Tree} tree
 * @param {string} file
 * @param {string} name
 * @param {string} item
 * @returns {void}
 */
export function appendElement(tree, file, name, item) {
  const list = findNode(getInitializer(tree, file, name), ts.isArrayLiteralExpression);
  if (!list) throw new Error(`${name} in ${file} is not an array literal. Add ${item} to it manually.`);
  const last = list.elements.at(-1);
  const offset = last?.end ?? list.elements.pos;
  replaceRange(tree, file, offset, offset, last ? `, ${item}` : item);
}

/**
 * Appends `property` on a new line to the object literal `name`, which must end with a trailing comma.
 * @param {Tree} tree
 * @param {string} file
 * @param {string} name
 * @param {string} property
 * @returns {void}
 */
export function appendProperty(tree, file, name, property) {
  const object = findNode(getInitializer(tree, file, name), ts.isObjectLiteralExpression);
  if (!object?.properties.hasTrailingComma)
    throw new Error(`${name} in ${file} is not an object literal with a trailing comma.`);
  replaceRange(tree, file, object.properties.end, object.properties.end, `\n  ${property},`);
}

/**
 * Appends `sentence` to the property `name`, whose value is a string or an array of lines.
 * @param {Tree} tree
 * @param {string} file
 * @param {string} name
 * @param {string} sentence
 * @returns {void}
 */
export function appendSentence(tree, file, name, sentence) {
  const value = getInitializer(tree, file, name);
  if (!ts.isStringLiteralLike(value)) return appendElement(tree, file, name, JSON.stringify(sentence));
  replaceRange(tree, file, value.getStart(), value.end, JSON.stringify(`${value.text} ${sentence}`.trim()));
}

/**
 * @param {Tree} tree
 * @param {string} file
 * @param {string} name
 * @returns {ts.Expression}
 */
function getInitializer(tree, file, name) {
  /**
   * @param {ts.Node} node
   * @returns {node is ts.VariableDeclaration | ts.PropertyAssignment}
   */
  const isNamed = (node) =>
    (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) && node.name.getText() === name;
  const value = findNode(parseSource(tree, file), isNamed)?.initializer;
  if (!value) throw new Error(`${file} has no variable or property named ${name}.`);
  return value;
}

/**
 * @template {ts.Node} Match
 * @param {ts.Node} node
 * @param {(node: ts.Node) => node is Match} matches
 * @returns {Match | undefined}
 */
function findNode(node, matches) {
  return matches(node) ? node : node.forEachChild((child) => findNode(child, matches));
}

/**
 * @param {Tree} tree
 * @param {string} file
 * @returns {ts.SourceFile}
 */
function parseSource(tree, file) {
  return ts.createSourceFile(file, readText(tree, file), ts.ScriptTarget.Latest, true);
}

/**
 * @param {Tree} tree
 * @param {string} file
 * @param {number} start
 * @param {number} end
 * @param {string} text
 * @returns {void}
 */
function replaceRange(tree, file, start, end, text) {
  const original = readText(tree, file);
  tree.write(file, original.slice(0, start) + text + original.slice(end));
}
