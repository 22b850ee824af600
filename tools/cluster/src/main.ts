import { Command, InvalidArgumentError } from 'commander';
import { Cluster, type ClusterOptions } from './cluster';

const options = new Command('npm run cluster --')
  .description('Run NATS, the services and a gateway as local processes')
  .option('--port <number>', "The gateway's port", '8080')
  .option('--replicas <number>', 'The number of replicas of each service', parseCount, 1)
  .option('--project <directory>', 'The repository to serve', 'examples/handbook')
  .option('--state <directory>', 'The directory for the store and the token', '.cluster')
  .parse()
  .opts<ClusterOptions>();

// `on`, not `once`: npm forwards a SIGINT that the terminal has already sent to this process.
const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  process.stdout.on('error', resolve);
});

const cluster = new Cluster(options);
try {
  await Promise.race([cluster.run(), interrupted]);
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
} finally {
  await cluster.stop();
}

function parseCount(rawValue: string): number {
  if (/^[1-9]$/.test(rawValue)) return Number(rawValue);
  throw new InvalidArgumentError('The replica count must be an integer from 1 to 9.');
}
