import { Module } from '@nestjs/common';
import { CONTROLLERS } from './controllers';
import { GitHubServer } from './github-server';
import { StagedParts } from './staged-parts';

@Module({ controllers: CONTROLLERS, providers: [GitHubServer, StagedParts] })
export class GitHubAdapterModule {}
