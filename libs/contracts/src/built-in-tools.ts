import { readAudit } from './audit';
import type { Service } from './define-service';
import type { Tool } from './define-tool';
import { getHealth, searchTools } from './gateway';

/** The tools of `services`, then the gateway's. It omits `call_tool`, which only forwards to another tool. */
export function listBuiltInTools(services: readonly Service[]): Tool[] {
  return [...services.flatMap((service) => service.tools), getHealth, readAudit, searchTools];
}
