import { Module } from '@nestjs/common';
import { CONTROLLERS } from './controllers';
import { WorkIqJobs } from './enrich/work-iq-jobs';
import { Discoveries } from './records/discoveries';

@Module({
  controllers: CONTROLLERS,
  providers: [Discoveries, WorkIqJobs],
})
export class DiscoveryEnricherModule {}
