import { defineService } from '@groundwork/contracts';
import { config } from './config';
import { deployProject } from './deploy';
import {
  createProject,
  deleteProject,
  getProjectStatus,
  listProjects,
  projectResources,
  testProject,
  unlockTest,
} from './project-tools';
import { publishProject } from './publish';
import { cancelRun, runPoc } from './run-tools';

export const pocRunner = defineService({
  name: 'poc-runner',
  instructions: [
    'To build a proof of concept, call create_project. Call test_project with tests that fail, then with code until they pass. Read PoC files at groundwork://projects/<name>/<path>. list_projects lists PoCs. get_project_status shows the state of a PoC. unlock_test asks the user. delete_project asks the user.',
    'To have the configured model build a PoC, call run_poc with a goal. cancel_run stops a run.',
    'Call publish_project only when the user asks. Call deploy_project only when the user asks.',
  ].join('\n'),
  tools: [
    createProject,
    listProjects,
    getProjectStatus,
    testProject,
    unlockTest,
    deleteProject,
    runPoc,
    cancelRun,
    publishProject,
    deployProject,
  ],
  resources: [projectResources],
  calls: ['context-enricher', 'discovery-enricher', 'github-adapter', 'poc-runner', 'gateway'],
  readyWhen: 'sandbox',
  config,
});
