export { PausableTimer } from './pausable-timer';
export { raceWithSignal } from './race-with-signal';
