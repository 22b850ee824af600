/** One line for each service, in the order in which their tools are listed. Each part is loaded on first use. */
// prettier-ignore
export const SERVICES = {
  'process-docs': { contract: () => import('@groundwork/process-docs/contract'), server: () => import('@groundwork/process-docs/server'), cli: () => import('@groundwork/process-docs/cli') },
  'context-enricher': { contract: () => import('@groundwork/context-enricher/contract'), server: () => import('@groundwork/context-enricher/server'), cli: () => import('@groundwork/context-enricher/cli') },
  'discovery-enricher': { contract: () => import('@groundwork/discovery-enricher/contract'), server: () => import('@groundwork/discovery-enricher/server'), cli: () => import('@groundwork/discovery-enricher/cli') },
  'github-adapter': { contract: () => import('@groundwork/github-adapter/contract'), server: () => import('@groundwork/github-adapter/server'), cli: () => import('@groundwork/github-adapter/cli') },
  'poc-runner': { contract: () => import('@groundwork/poc-runner/contract'), server: () => import('@groundwork/poc-runner/server'), cli: () => import('@groundwork/poc-runner/cli') },
};
