import { defineCli } from '@groundwork/commands';
import { githubRenderers } from './renderers';

export default defineCli({
  groups: { github: 'Create GitHub repositories and push files to them' },
  renderers: githubRenderers,
});
