import { Module } from '@nestjs/common';
import { CONTROLLERS } from './controllers';
import { Iterations } from './iteration/iterations';
import { SandboxRunner } from './iteration/sandbox-runner';
import { DirectoryCleaner } from './projects/directory-cleaner';
import { Projects } from './projects/projects';
import { RunJobs } from './runs/run-jobs';

@Module({
  controllers: CONTROLLERS,
  providers: [Projects, Iterations, SandboxRunner, RunJobs, DirectoryCleaner],
})
export class PocRunnerModule {}
