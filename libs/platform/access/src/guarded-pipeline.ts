import { AuditLog } from '@groundwork/audit';
import { CallPipeline } from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { type Logger, Tracer } from '@groundwork/telemetry';
import { getPermissions } from './permissions';

/** A call pipeline that applies the access rules, and audits and traces each call. */
export class GuardedPipeline {
  readonly pipeline: CallPipeline;
  readonly auditLog: AuditLog;
  readonly tracer: Tracer | undefined;

  /** `name` is "gateway" for a front end, and otherwise the service's name. */
  constructor(name: string, settings: Settings, log: Logger) {
    this.auditLog = new AuditLog(name, settings, log);
    this.tracer = Tracer.ifConfigured(settings.variables, name);
    this.pipeline = new CallPipeline(log, {
      maxInFlight: settings.limits.callsInFlight,
      tracer: this.tracer,
      authorise: (permission, { caller }) => getPermissions(caller, settings).require(permission),
      beforeWrite: (operation, origin) => this.auditLog.recordInvocation(operation, origin),
      afterWrite: () => this.auditLog.tryFlush(),
    });
    this.pipeline.onRecord((record) => this.auditLog.recordOutcome(record));
  }

  async close(): Promise<void> {
    await Promise.all([this.auditLog.close(), this.tracer?.close()]);
  }
}
