import { runServiceApp } from '@groundwork/host';
import manifest from '@groundwork/process-docs/contract';
import ServiceModule from '@groundwork/process-docs/server';

void runServiceApp(manifest, ServiceModule);
