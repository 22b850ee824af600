#!/usr/bin/env node
import module from 'node:module';

const require = module.createRequire(import.meta.url);

if (parseInt(process.versions.node) < 26) {
  process.stderr.write(
    `Groundwork needs Node 26 or later, and ${process.execPath} is ${process.version}. Upgrade Node, then run "groundwork connect" again for each client.\n`,
  );
  process.exit(1);
}

// For "npm install -g .", npm 12 links the checkout without running its prepare script.
if (!require('node:fs').existsSync(new URL('../dist/cli.cjs', import.meta.url)))
  await import('../tools/setup/prepare.js');

module.enableCompileCache();
require('../dist/cli.cjs');
