import { Module } from '@nestjs/common';
import { CONTROLLERS } from './controllers';
import { Decisions } from './decisions/decisions';
import { DecisionsModule } from './decisions/decisions.module';
import { EnvironmentSource } from './environment/environment-source';
import { EnvironmentModule } from './environment/environment.module';
import { ExternalModule } from './external/external.module';
import { FilesModule } from './files/files.module';
import { ProjectFiles } from './files/project-files';
import { type Source, SOURCES } from './research/source';
import { WebSource } from './web/web-source';
import { WebModule } from './web/web.module';

@Module({
  imports: [FilesModule, DecisionsModule, EnvironmentModule, WebModule, ExternalModule],
  controllers: CONTROLLERS,
  providers: [
    {
      provide: SOURCES,
      inject: [ProjectFiles, Decisions, EnvironmentSource, WebSource],
      useFactory: (...sources: Source[]) => sources,
    },
  ],
})
export class ContextEnricherModule {}
