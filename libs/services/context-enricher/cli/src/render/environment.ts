import { defineRenderer, formatTable } from '@groundwork/commands';
import { inspectEnvironment } from '@groundwork/context-enricher/contract';

export const environmentRenderer = defineRenderer(
  inspectEnvironment,
  ({ reports, skipped, message }, terminal) => {
    const { bold, cyan } = terminal.colours;
    const sections = reports.map(({ capability, context, probe, facts, total }) => {
      const columns = [...new Set(facts.flatMap((fact) => Object.keys(fact)))];
      const rows = facts.map((fact) => columns.map((column) => fact[column] ?? ''));
      return [
        `${bold(`${capability} ${probe}`)} in ${cyan(context)}`,
        total === 0
          ? 'None.'
          : formatTable(
              columns.map((column) => column.toUpperCase()),
              rows,
              terminal,
            ),
        ...(total > facts.length ? [`${facts.length} of ${total}. For more, raise --limit.`] : []),
      ].join('\n');
    });
    if (sections.length > 0) terminal.print(sections.join('\n\n'));
    for (const skippedCapability of skipped)
      terminal.printNote(
        `${skippedCapability.capability}: ${skippedCapability.message}\n  ${skippedCapability.suggestion}`,
      );
    if (message) terminal.printNote(message);
  },
);
