import { workerData } from 'node:worker_threads';
import { handleRequests, sendNotification } from '@groundwork/threads';
import { Handbook, type HandbookSettings } from './handbook';

handleRequests(new Handbook(workerData as HandbookSettings, sendNotification));
