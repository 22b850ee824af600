import { isUtf8 } from 'node:buffer';
import { GroundworkError, type Input, type Output } from '@groundwork/contracts';
import { type CallContext, Handles } from '@groundwork/host';
import { projectResources } from '@groundwork/poc-runner/contract';
import { Controller, Inject } from '@nestjs/common';
import { Projects } from './projects/projects';

type List = typeof projectResources.list;
type Read = typeof projectResources.read;

@Controller()
export class ProjectFilesController {
  constructor(@Inject(Projects) private readonly projects: Projects) {}

  @Handles(projectResources.list)
  async list(_request: Input<List>, { caller }: CallContext): Promise<Output<List>> {
    const members = (await this.projects.list(caller)).map(({ name }) => ({
      name,
      title: name,
      description: 'The paths of its files. Append one to this URI to read it.',
    }));
    return { members };
  }

  @Handles(projectResources.read)
  async read({ name: member }: Input<Read>, { caller }: CallContext): Promise<Output<Read>> {
    const [name = '', ...segments] = member.split('/');
    const path = segments.join('/');
    const files = await (await this.projects.open(caller, name)).getFiles();
    if (path === '') return { text: [...files.keys()].sort().join('\n') };
    const file = files.get(path);
    if (file && file.kind !== 'link' && isUtf8(file.content)) return { text: file.content.toString() };
    throw new GroundworkError({
      code: file ? 'VALIDATION_ERROR' : 'PROJECT_NOT_FOUND',
      message: file
        ? `${path} is not a text file.`
        : `${name} has no file ${JSON.stringify(path.slice(0, 200))}.`,
      suggestion: `${projectResources.uri}${name} lists its files.`,
    });
  }
}
