import * as z from 'zod';
import { type Contract, defineContract, type Permission } from './define-tool';

const ReadInput = z.object({ name: z.string() });
const ReadOutput = z.object({ text: z.string() });
const ListInput = z.object({ cursor: z.string().optional() });
const ListOutput = z.object({
  members: z.array(z.object({ name: z.string(), title: z.string(), description: z.string() })),
  nextCursor: z.string().optional(),
});

interface ResourceDefinition {
  readonly service: string;
  readonly name: string;
  /** For a collection, the prefix that a member's name is appended to. */
  readonly uri: string;
  readonly description: string;
  readonly mimeType: string;
  /** The permission required to list and read the resource. */
  readonly permission: Permission;
}

export interface Resource extends ResourceDefinition {
  /** Takes the member's name, which is empty unless this is a collection. */
  readonly read: Contract<typeof ReadInput, typeof ReadOutput>;
  readonly list?: Contract<typeof ListInput, typeof ListOutput>;
}

export function defineResource(definition: ResourceDefinition): Resource {
  const { service, name, permission } = definition;
  return {
    ...definition,
    read: defineContract({
      service,
      name: `${name}_read`,
      effect: 'read',
      permission,
      input: ReadInput,
      output: ReadOutput,
    }),
  };
}

export function defineResourceCollection(definition: ResourceDefinition): Required<Resource> {
  const { service, name, permission } = definition;
  return {
    ...defineResource(definition),
    list: defineContract({
      service,
      name: `${name}_list`,
      effect: 'read',
      permission,
      input: ListInput,
      output: ListOutput,
    }),
  };
}
