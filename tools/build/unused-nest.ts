import type { Plugin } from 'rolldown';

/** Nest imports these packages only for features that Groundwork does not enable. */
export const UNUSED_NEST_INTEGRATIONS =
  /^(@nestjs\/(websockets|platform-)|@grpc\/|class-(validator|transformer)|kafkajs|mqtt|ioredis|amqp|file-type)/;

/** Used modules import these, so tree-shaking cannot remove them. */
const UNUSED_MODULES = [
  /\/@nestjs\/core\/nest-application\.js$/,
  /\/@nestjs\/microservices\/\w+\/(server|client)-(grpc|kafka|mqtt|redis|rmq|tcp)\.js$/,
  // It references `Headers`, which makes Node load all of fetch.
  /\/@nestjs\/common\/services\/utils\/redact\.util\.js$/,
];

/** Replaces Nest's HTTP application, unused transports and log redaction with stubs. Decision 4 has the measurement. */
export function createUnusedNestPlugin(): Plugin {
  return {
    name: 'unused-nest',
    transform: {
      filter: { id: UNUSED_MODULES },
      handler: (code) =>
        [...code.matchAll(/(?<=^export (?:class|function) )\w+/gm)]
          .map(
            ([name]) =>
              `export function ${name}() { throw new Error('tools/build/unused-nest.ts excludes ${name} from the bundle.'); }`,
          )
          .join('\n'),
    },
  };
}
