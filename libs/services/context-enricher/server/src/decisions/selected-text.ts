const CHECKED = /\[[x✓✔]\](?!\()|\(x\)|[☑☒✅✔✓]/giu;
/** An empty box, and its label up to the next box or the end of the line. */
const UNCHECKED_ITEM = /(?:\[ ?\](?!\()|\( \)|[☐⬜]).*?(?=\[[ x✓✔]?\](?!\()|\([ x]\)|[☐⬜☑☒✅✔✓]|$)/gimu;
const EMPHASIS = /^\W*?([*_`=]{1,3})\p{L}.*\1|<(b|strong|em|i|u|ins|mark)>|^\s*\[\p{L}[^[\]]*\]\s*$/iu;

export function removeStruckText(text: string): string {
  return text.replace(/~~[^~]+~~|<(del|s|strike)>[^<]*<\/\1>/gi, '');
}

export function removeUncheckedItems(text: string): string {
  return text.replace(UNCHECKED_ITEM, '');
}

/** Puts each checked item on its own line, without its checkbox. */
export function splitCheckedItems(text: string): string {
  return text.replace(CHECKED, '\n');
}

/** Returns the only option that is marked by emphasis, a check mark or upper case. */
export function findSelectedOption(options: readonly string[]): string | undefined {
  const selectors = [
    (option: string): boolean => EMPHASIS.test(option) || option.search(CHECKED) >= 0,
    (option: string): boolean => /^\P{L}*\p{Lu}{3}/u.test(option),
  ];
  return selectors.map((isSelected) => options.filter(isSelected)).find(({ length }) => length === 1)?.[0];
}
