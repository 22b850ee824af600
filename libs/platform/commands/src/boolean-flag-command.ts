import { Command, type Option, type ParseOptionsResult } from 'commander';

const BOOLEAN = /^(true|false)$/i;
const TRUE_VALUE = /^(true|yes|on|1)$/i;
const FALSE_VALUE = /^(false|no|off|0)$/i;

/** A command whose boolean flags also take a value, which Commander would pass on as a positional argument. */
export class BooleanFlagCommand extends Command {
  override createCommand(name?: string): Command {
    return new BooleanFlagCommand(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const remaining = args.toReversed();
    const rewritten: string[] = [];
    for (let arg = remaining.pop(); arg !== undefined; arg = remaining.pop()) {
      if (arg === '--') return super.parseOptions([...rewritten, arg, ...remaining.toReversed()]);
      const [flag = '', inlineValue] = arg.split(/=(.*)/s);
      const option = this.options.find(({ long, short }) => flag === long || flag === short);
      if (option === undefined || option.optional) rewritten.push(arg);
      else if (option.required)
        rewritten.push(arg, ...(inlineValue === undefined ? remaining.splice(-1) : []));
      else
        rewritten.push(...this.toFlags(option, flag, inlineValue ?? this.takeValue(option, flag, remaining)));
    }
    return super.parseOptions(rewritten);
  }

  /** `remaining` is in reverse order. A token such as "no" may also be the first word of an unquoted argument. */
  private takeValue(option: Option, flag: string, remaining: string[]): string | undefined {
    const [next = '', afterNext = '-'] = [remaining.at(-1), remaining.at(-2)];
    if (BOOLEAN.test(next)) return remaining.pop();
    if (this.findOpposite(option) === undefined) return undefined;
    if (afterNext.startsWith('-') && (TRUE_VALUE.test(next) || FALSE_VALUE.test(next)))
      return remaining.pop();
    if (FALSE_VALUE.test(next))
      this.error(`error: "${flag} ${next}" is ambiguous. Write ${flag}=false, or put the text in quotes.`);
    return undefined;
  }

  private toFlags(option: Option, flag: string, value = 'true'): string[] {
    if (TRUE_VALUE.test(value)) return [flag];
    if (!FALSE_VALUE.test(value)) this.error(`error: option '${flag}' takes true or false, not '${value}'.`);
    return [this.findOpposite(option)?.long ?? []].flat();
  }

  private findOpposite(option: Option): Option | undefined {
    return this.options.find(
      (other) => other.attributeName() === option.attributeName() && other.negate !== option.negate,
    );
  }
}
