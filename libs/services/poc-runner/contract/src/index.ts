export { deployProject } from './deploy';
export { Plan } from './plan';
export {
  BUILT_IN_TEMPLATES,
  Iteration,
  IterationResult,
  MAX_LISTED_PATHS,
  ProjectNotes,
  ProjectStatus,
  ProjectSummary,
  RunSummary,
  TestFailure,
  TestReport,
} from './project';
export {
  createProject,
  deleteProject,
  getProjectStatus,
  listProjects,
  projectResources,
  testProject,
  unlockTest,
} from './project-tools';
export { Destination, publishProject } from './publish';
export { cancelRun, runPoc, RunResult, StopReason } from './run-tools';
export { pocRunner, pocRunner as default } from './service';
