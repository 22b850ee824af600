import type { WebProviderName } from '@groundwork/context-enricher/contract';
import type { Provider } from './provider';
import { createAzureFoundryProvider } from './providers/azure-foundry';
import { createBraveProvider } from './providers/brave';
import { createMcpProvider } from './providers/mcp-tool';
import { createSearxngProvider } from './providers/searxng';
import { createTavilyProvider } from './providers/tavily';

export const PROVIDERS: Readonly<Record<WebProviderName, Provider>> = {
  azure: createAzureFoundryProvider,
  brave: createBraveProvider,
  tavily: createTavilyProvider,
  searxng: createSearxngProvider,
  mcp: createMcpProvider,
};
