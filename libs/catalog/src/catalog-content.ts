import {
  createForbiddenError,
  getPermissions,
  isSubjectToAccessRules,
  type Permissions,
} from '@groundwork/access';
import type { BusClient } from '@groundwork/bus';
import {
  type Caller,
  type CallPipeline,
  type CallRequest,
  createRequestContext,
  type RequestContext,
  unwrapEnvelope,
} from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { GroundworkError, type Permission } from '@groundwork/contracts';
import type { Upstream, UpstreamSet } from '@groundwork/upstreams/core';
import type {
  CompleteRequestParams,
  CompleteResult,
  GetPromptRequestParams,
  GetPromptResult,
  ListResourcesResult,
  Prompt,
  ReadResourceResult,
  ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { findBuiltInPrompt, getBuiltInPrompt, listBuiltInPrompts } from './built-in-prompts';
import { ServiceResources } from './service-resources';
import { getListingCaller } from './tool-lists';
import { createUpstreamOperation } from './upstream-operation';
import { type PromptLocation, UpstreamPrompts } from './upstream-prompts';
import { getResourcePermission, type ResourceLocation, type UpstreamResources } from './upstream-resources';

const NO_COMPLETIONS: CompleteResult = { completion: { values: [] } };

/** What the catalog has besides tools: resources and prompts, and the completion of their arguments. */
export class CatalogContent {
  private readonly builtIn: ServiceResources;
  private readonly prompts: UpstreamPrompts;

  constructor(
    client: BusClient,
    private readonly upstreams: UpstreamSet,
    private readonly upstreamResources: UpstreamResources,
    private readonly pipeline: CallPipeline,
    private readonly settings: Settings,
  ) {
    this.builtIn = new ServiceResources(client, settings.services);
    this.prompts = new UpstreamPrompts(upstreams);
  }

  /** The upstreams' resources are on the first page, which is all that some clients read. */
  async listResources(cursor: string | undefined, request: CallRequest): Promise<ListResourcesResult> {
    const { caller } = request.origin;
    if (caller.refusal) throw new GroundworkError(caller.refusal);
    const permissions = this.getPermissions(caller);
    const page = await this.builtIn.list(cursor, permissions, request);
    return cursor
      ? page
      : { ...page, resources: [...page.resources, ...this.upstreamResources.list(permissions)] };
  }

  listTemplates(caller: Caller): ResourceTemplateType[] {
    const permissions = this.getPermissions(caller);
    return [...this.builtIn.listTemplates(permissions), ...this.upstreamResources.listTemplates(permissions)];
  }

  async readResource(uri: string, request: CallRequest): Promise<ReadResourceResult> {
    const builtIn = await this.builtIn.read(uri, request);
    if (builtIn) return builtIn;
    const location = this.locateResource(uri, 'resources/read', request.origin);
    if (!location)
      throw this.recordRejection('resources/read', request.origin, createUnknownResourceError(uri));
    const result = await this.relay<ReadResourceResult>(
      location.upstream,
      getResourcePermission(location.upstream),
      'resources/read',
      { uri: location.uri },
      request,
    );
    if (location.uri === uri) return result;
    return {
      ...result,
      contents: result.contents.map((part) => (part.uri === location.uri ? { ...part, uri } : part)),
    };
  }

  /** Returns a function that unsubscribes. Updates are emitted as the catalog's `resourceUpdated` event. */
  async watchResource(uri: string, caller: Caller): Promise<() => void> {
    const location = this.locateResource(uri, 'resources/subscribe', createRequestContext(caller, 'mcp'));
    return location ? location.upstream.supervisor.subscriptions.add(location.uri) : () => undefined;
  }

  listPrompts(caller: Caller): Prompt[] {
    const permissions = this.getPermissions(caller);
    const upstreamPrompts = this.prompts
      .list()
      .filter(
        ({ prompt, permission }) =>
          !findBuiltInPrompt(this.settings, prompt.name) && permissions.allows(permission),
      )
      .map(({ prompt }) => prompt);
    return [
      ...upstreamPrompts,
      ...listBuiltInPrompts(this.settings, this.getPermissions(getListingCaller(caller))),
    ];
  }

  /** The permissions that the upstreams' prompts and resources require. */
  listExternalPermissions(): Permission[] {
    const withResources = this.upstreams.connected.filter(
      ({ catalog }) => catalog.resources.length + catalog.templates.length > 0,
    );
    return [
      ...this.prompts.list().map(({ permission }) => permission),
      ...withResources.map(({ upstream }) => getResourcePermission(upstream)),
    ];
  }

  getPrompt(params: GetPromptRequestParams, request: CallRequest): Promise<GetPromptResult> {
    const builtIn = findBuiltInPrompt(this.settings, params.name);
    if (builtIn) return getBuiltInPrompt(builtIn, params.arguments, request, this.pipeline, this.settings);
    const { upstream, name } = this.locatePrompt(params.name, 'prompts/get', request.origin);
    return this.relay(
      upstream,
      { tool: params.name, prefix: upstream.prefix },
      'prompts/get',
      { name, arguments: params.arguments },
      request,
    );
  }

  async complete(
    { ref, argument, context }: CompleteRequestParams,
    request: CallRequest,
  ): Promise<CompleteResult> {
    if (ref.type === 'ref/prompt' && findBuiltInPrompt(this.settings, ref.name)) return NO_COMPLETIONS;
    const builtIn = ref.type === 'ref/resource' && this.builtIn.findResource(ref.uri);
    if (builtIn) return this.builtIn.complete(builtIn, argument.value, request);
    const target =
      ref.type === 'ref/prompt'
        ? this.locatePrompt(ref.name, 'completion/complete', request.origin)
        : this.locateResource(ref.uri, 'completion/complete', request.origin);
    if (!target?.upstream.supervisor.catalog?.hasCompletions) return NO_COMPLETIONS;
    const { upstream, ...upstreamRef } = target;
    return this.relay(
      upstream,
      ref.type === 'ref/prompt'
        ? { tool: ref.name, prefix: upstream.prefix }
        : getResourcePermission(upstream),
      'completion/complete',
      { ref: { ...ref, ...upstreamRef }, argument, context },
      request,
    );
  }

  private getPermissions(caller: Caller): Permissions {
    return getPermissions(caller, this.settings);
  }

  /** A caller who is subject to access rules cannot distinguish a hidden resource from a missing one. */
  private locateResource(uri: string, method: string, origin: RequestContext): ResourceLocation | undefined {
    if (this.builtIn.findResource(uri)) return undefined;
    const location = this.upstreamResources.locate(uri);
    const permission = location && getResourcePermission(location.upstream);
    this.require(
      permission,
      `a resource at ${uri.slice(0, 200)}`,
      formatRequestName(method, location?.upstream),
      origin,
    );
    return location;
  }

  private locatePrompt(name: string, method: string, origin: RequestContext): PromptLocation {
    const location = this.prompts.locate(name);
    const permission = { tool: name, prefix: location?.upstream.prefix };
    this.require(permission, name.slice(0, 128), formatRequestName(method, location?.upstream), origin);
    if (!location) throw this.recordRejection(method, origin, createUnknownPromptError(name));
    return location;
  }

  private require(
    permission: Permission | undefined,
    subject: string,
    recordAs: string,
    origin: RequestContext,
  ): void {
    const { caller } = origin;
    if (caller.refusal) throw this.recordRejection(recordAs, origin, new GroundworkError(caller.refusal));
    if (isSubjectToAccessRules(caller) && !(permission && this.getPermissions(caller).allows(permission)))
      throw this.recordRejection(
        recordAs,
        origin,
        createForbiddenError(subject, caller, this.settings.access.rules),
      );
  }

  private recordRejection(name: string, origin: RequestContext, rejection: GroundworkError): GroundworkError {
    this.pipeline.recordRejection(name, origin, rejection);
    return rejection;
  }

  private async relay<Result>(
    upstream: Upstream,
    permission: Permission,
    method: string,
    params: Record<string, unknown>,
    request: CallRequest,
  ): Promise<Result> {
    const operation = createUpstreamOperation(this.settings.limits, {
      name: formatRequestName(method, upstream),
      effect: 'read',
      permission,
      send: (_params, call) => upstream.sendReadRequest({ method, params }, call),
    });
    return unwrapEnvelope(await this.pipeline.run(operation, params, request)) as Result;
  }
}

/** The name of a request in the audit log and the metrics. */
function formatRequestName(method: string, upstream: Upstream | undefined): string {
  return upstream ? `${upstream.server.name} ${method}` : method;
}

function createUnknownResourceError(uri: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `There is no resource at ${uri.slice(0, 200)}.`,
    suggestion: 'List the resources for their URIs.',
  });
}

function createUnknownPromptError(name: string): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: `There is no prompt "${name.slice(0, 128)}".`,
    suggestion: 'List the prompts for their names.',
  });
}
