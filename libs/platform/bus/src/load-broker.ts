/** Imports the NATS client lazily, so that it loads only when NATS is configured. */
export const loadBroker = (): Promise<typeof import('./broker')> => import('./broker');
