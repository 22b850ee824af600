import { unescape } from 'node:querystring';
import type { Permissions } from '@groundwork/access';
import type { BusClient } from '@groundwork/bus';
import { type CallRequest, unwrapEnvelope } from '@groundwork/calls';
import { GroundworkError, type Resource, type Service } from '@groundwork/contracts';
import type {
  CompleteResult,
  ListResourcesResult,
  ReadResourceResult,
  Resource as ListedResource,
  ResourceTemplateType,
} from '@modelcontextprotocol/server';

/** MCP's own limit. */
const MAX_COMPLETIONS = 100;

/** The services' resources, in MCP's shapes. */
export class ServiceResources {
  private readonly resources: readonly Resource[];
  private readonly collections: readonly Required<Resource>[];

  constructor(
    private readonly client: BusClient,
    services: readonly Service[],
  ) {
    this.resources = services.flatMap((service) => service.resources);
    this.collections = this.resources.filter(
      (resource): resource is Required<Resource> => resource.list !== undefined,
    );
  }

  findResource(uri: string): Resource | undefined {
    return this.resources.find((resource) =>
      resource.list ? uri.startsWith(resource.uri) : uri === resource.uri,
    );
  }

  listTemplates(permissions: Permissions): ResourceTemplateType[] {
    return this.collections
      .filter(({ permission }) => permissions.allows(permission))
      .map(({ name, uri, description, mimeType }) => ({
        name,
        uriTemplate: `${uri}{+name}`,
        description,
        mimeType,
      }));
  }

  /** A cursor is a collection's name, a colon, and that collection's own cursor. */
  async list(
    cursor: string | undefined,
    permissions: Permissions,
    request: CallRequest,
  ): Promise<ListResourcesResult> {
    const resources: ListedResource[] = cursor
      ? []
      : this.resources
          .filter(({ list, permission }) => !list && permissions.allows(permission))
          .map(({ name, uri, description, mimeType }) => ({
            name,
            uri,
            description,
            mimeType,
          }));
    const first = cursor ? this.collections.findIndex(({ name }) => cursor.startsWith(`${name}:`)) : 0;
    if (first < 0) throw createUnknownCursorError();

    for (const [index, { name, uri, mimeType, list, permission }] of this.collections
      .slice(first)
      .entries()) {
      if (!permissions.allows(permission)) continue;
      const within = index === 0 ? cursor?.slice(name.length + 1) : undefined;
      const page = await this.client.call(list, { cursor: within }, request);
      // A collection that cannot be read, such as a missing directory, must not hide the others. get_health reports it.
      if (!page.success && within === undefined) continue;
      const { members, nextCursor } = unwrapEnvelope(page);
      resources.push(
        ...members.map((member) => ({ ...member, uri: uri + encodeName(member.name), mimeType })),
      );
      if (nextCursor !== undefined) return { resources, nextCursor: `${name}:${nextCursor}` };
    }
    return { resources };
  }

  /** Returns the member names that contain `query`, or none if the caller may not list the collection. */
  async complete({ list }: Resource, query: string, request: CallRequest): Promise<CompleteResult> {
    const lowerCaseQuery = query.toLowerCase();
    const names: string[] = [];
    let cursor: string | undefined;
    do {
      const page = list && (await this.client.call(list, { cursor }, request));
      if (!page?.success) break;
      names.push(
        ...page.data.members
          .map(({ name }) => name)
          .filter((name) => name.toLowerCase().includes(lowerCaseQuery)),
      );
      cursor = page.data.nextCursor;
    } while (cursor !== undefined && names.length <= MAX_COMPLETIONS);
    return {
      completion: { values: names.slice(0, MAX_COMPLETIONS), hasMore: names.length > MAX_COMPLETIONS },
    };
  }

  /** Returns `undefined` for a URI that no service owns. */
  async read(uri: string, request: CallRequest): Promise<ReadResourceResult | undefined> {
    const resource = this.findResource(uri);
    if (!resource) return undefined;
    const name = unescape(uri.slice(resource.uri.length));
    const { text } = unwrapEnvelope(await this.client.call(resource.read, { name }, request));
    return { contents: [{ uri, mimeType: resource.mimeType, text }] };
  }
}

function encodeName(name: string): string {
  return name.split('/').map(encodeURIComponent).join('/');
}

function createUnknownCursorError(): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'That cursor did not come from this list.',
    suggestion: 'List again without a cursor.',
  });
}
