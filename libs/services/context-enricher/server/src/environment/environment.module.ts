import { Module } from '@nestjs/common';
import { ExternalModule } from '../external/external.module';
import { EnvironmentSource } from './environment-source';
import { Inspector } from './inspector';

@Module({
  imports: [ExternalModule],
  providers: [Inspector, EnvironmentSource],
  exports: [Inspector, EnvironmentSource],
})
export class EnvironmentModule {}
