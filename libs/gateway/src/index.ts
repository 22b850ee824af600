export { runGateway } from './run-gateway';
