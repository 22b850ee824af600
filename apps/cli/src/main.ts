import { runCli } from '@groundwork/cli';

void runCli(process.argv.slice(2));
