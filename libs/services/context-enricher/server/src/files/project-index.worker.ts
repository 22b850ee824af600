import { workerData } from 'node:worker_threads';
import { handleRequests, sendNotification } from '@groundwork/threads';
import { ProjectIndex } from './project-index';
import type { ProjectSettings } from './tree/project-tree';

handleRequests(new ProjectIndex(workerData as ProjectSettings, sendNotification));
