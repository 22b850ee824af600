import { Module } from '@nestjs/common';
import { ProjectFiles } from './project-files';

@Module({ providers: [ProjectFiles], exports: [ProjectFiles] })
export class FilesModule {}
