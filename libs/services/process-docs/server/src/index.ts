export { ProcessDocsModule as default } from './process-docs.module';
