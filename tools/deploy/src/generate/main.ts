import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from '@groundwork/testing';
import { renderDeployFiles } from './deploy-files';
import { loadServiceDeployments } from './service-deployments';

for (const [file, text] of Object.entries(await renderDeployFiles(await loadServiceDeployments())))
  writeFileSync(path.join(WORKSPACE, file), text);
