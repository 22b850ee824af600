export { type Decision, listDecisions } from './decisions';
export { Ecosystem, enrichContext } from './enrich';
export { CapabilityName, inspectEnvironment } from './environment';
export { Evidence, formatCitation, SourceName } from './evidence';
export { DEFAULT_EVIDENCE_COUNT, research, type ResearchAnswer, type SourceReport } from './research';
export { contextEnricher, contextEnricher as default } from './service';
export { searchWeb, WebPage, WebProviderName } from './web';
