export { measureCalls } from './call-metrics';
export { addGauge } from './gauge';
export { listenOnPort } from './listen';
export { createLogger, type Logger } from './logger';
export { handleProbe, type Probes, sendMetrics, serveProbes } from './probes';
export { Tracer } from './tracer';
