import manifest from '@groundwork/discovery-enricher/contract';
import ServiceModule from '@groundwork/discovery-enricher/server';
import { runServiceApp } from '@groundwork/host';

void runServiceApp(manifest, ServiceModule);
