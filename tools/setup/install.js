// The npm scripts run this before Nx, which a fresh clone does not have yet.
import { installDependencies } from './dependencies.js';

installDependencies();
