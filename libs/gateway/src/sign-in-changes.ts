import type { Caller } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';

/**
 * Returns a function to call with each request's caller. It emits `listChanged` if the user has signed in or out since
 * the previous request.
 */
export function announceSignInChanges(catalog: Catalog): (caller: Caller) => void {
  let wasSignedIn: boolean | undefined;
  return ({ refusal: rejection }) => {
    const hasChanged = wasSignedIn === Boolean(rejection);
    wasSignedIn = !rejection;
    if (hasChanged)
      for (const list of ['tools', 'prompts', 'resources'] as const) catalog.emit('listChanged', list);
  };
}
