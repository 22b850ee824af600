import { runServiceApp } from '@groundwork/host';
import manifest from '@groundwork/poc-runner/contract';
import ServiceModule from '@groundwork/poc-runner/server';

void runServiceApp(manifest, ServiceModule);
