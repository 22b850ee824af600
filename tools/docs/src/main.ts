import { writeFileSync } from 'node:fs';
import { renderReferences } from './references';

for (const { file, expected } of await renderReferences()) writeFileSync(file, expected);
