import { Module } from '@nestjs/common';
import { FilesModule } from '../files/files.module';
import { Decisions } from './decisions';

@Module({
  imports: [FilesModule],
  providers: [Decisions],
  exports: [Decisions],
})
export class DecisionsModule {}
