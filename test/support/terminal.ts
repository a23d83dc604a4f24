import { spawn } from 'node:child_process';
import { type Env, HOLDPOINT, holdpointEnv } from './processes';
import { waitFor } from './wait-for';

const IN_PTY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** Runs the built command in a pseudo-terminal. Killing it is like closing the window. */
export function openTerminal(args: string[], cwd: string, env: Env) {
  const child = spawn('python3', ['-c', IN_PTY, process.execPath, HOLDPOINT, ...args], {
    cwd,
    env: holdpointEnv(env),
  });
  let output = '';
  let seen = 0;
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
  return {
    exited: new Promise((resolve) => child.once('close', resolve)),
    output: () => output,
    type: (keys: string) => void child.stdin.write(keys),
    close: () => void child.kill('SIGKILL'),
    /** Waits for text that comes after whatever was waited for last. */
    async shows(text: string) {
      await waitFor(() => output.includes(text, seen)).catch(() => {
        throw new Error(`No ${JSON.stringify(text)} in:\n${output}`);
      });
      seen = output.indexOf(text, seen) + text.length;
    },
  };
}
