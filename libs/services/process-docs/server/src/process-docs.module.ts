import { Module } from '@nestjs/common';
import { CONTROLLERS } from './controllers';
import { HandbookThread } from './handbook-thread';

@Module({ controllers: CONTROLLERS, providers: [HandbookThread] })
export class ProcessDocsModule {}
