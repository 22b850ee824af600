export { PocRunnerModule as default } from './poc-runner.module';
export { previewProject } from './preview/preview-project';
export { captureDirectories as prepareBackup } from './projects/capture-directories';
export { pushToGitHub } from './publish/push-to-github';
