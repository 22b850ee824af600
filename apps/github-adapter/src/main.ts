import manifest from '@groundwork/github-adapter/contract';
import ServiceModule from '@groundwork/github-adapter/server';
import { runServiceApp } from '@groundwork/host';

void runServiceApp(manifest, ServiceModule);
