import manifest from '@groundwork/context-enricher/contract';
import ServiceModule from '@groundwork/context-enricher/server';
import { runServiceApp } from '@groundwork/host';

void runServiceApp(manifest, ServiceModule);
