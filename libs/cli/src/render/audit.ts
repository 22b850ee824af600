import { defineRenderer, formatTable } from '@groundwork/commands';
import { readAudit } from '@groundwork/contracts';

export const auditRenderer = defineRenderer(readAudit, ({ events, total, tools, message }, terminal) => {
  const eventRows = events.map(
    ({ time, event, caller, callerName, tool, internal, platform, outcome, durationMs, traceId }) => [
      time.replace(/\.\d+/, ''),
      callerName ?? caller,
      internal ? `${tool} (internal)` : tool,
      outcome ?? event,
      durationMs?.toFixed(0) ?? '',
      platform,
      traceId,
    ],
  );
  const usageRows = tools.map(({ tool, calls, failed, callers, meanMs }) =>
    [tool, calls, failed, callers, meanMs].map(String),
  );
  const tables = [
    ...(eventRows.length > 0
      ? [formatTable(['TIME', 'CALLER', 'TOOL', 'OUTCOME', 'MS', 'VIA', 'TRACE'], eventRows, terminal)]
      : []),
    ...(usageRows.length > 0
      ? [formatTable(['TOOL', 'CALLS', 'FAILED', 'CALLERS', 'MEAN MS'], usageRows, terminal)]
      : []),
  ];
  if (tables.length > 0) terminal.print(tables.join('\n\n'));
  if (events.length > 0 && events.length < total)
    terminal.printNote(`The latest ${events.length} of ${total} events. For more, raise --limit.`);
  if (message) terminal.printNote(message);
});
