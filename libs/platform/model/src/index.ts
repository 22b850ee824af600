export type { ModelTool, TokenUsage } from './generation';
export { getConfiguredModel, type Model, type ModelSettings } from './model';
