export { ContextEnricherModule as default } from './context-enricher.module';
