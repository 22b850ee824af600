export { getCauseChain, getRootMessage } from './error-causes';
