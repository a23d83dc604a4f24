import { createRequire } from 'node:module';
import { join } from 'node:path';

export type App = 'api' | 'worker';

/** The built file that starts an app when it is loaded. Found by path, since no app may import another. */
export function resolveAppEntry(app: App): string {
  return join(__dirname, '../../..', app, 'src/main.js');
}

/** Runs the app in this very process, so that a signal to the command is a signal to the app. */
export function loadApp(app: App): void {
  createRequire(__filename)(resolveAppEntry(app));
}
