import { Module } from '@nestjs/common';
import { ExternalModule } from '../external/external.module';
import { WebSearch } from './web-search';
import { WebSource } from './web-source';

@Module({
  imports: [ExternalModule],
  providers: [WebSearch, WebSource],
  exports: [WebSearch, WebSource],
})
export class WebModule {}
