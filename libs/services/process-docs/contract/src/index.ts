export type { HandbookChoice, HandbookDirectories } from './config';
export {
  agentsContext,
  checklistResources,
  DocumentSummary,
  getChecklist,
  getProcess,
  listChecklists,
  listProcesses,
  processDocs,
  processDocs as default,
  processResources,
  searchProcesses,
} from './process-docs';
