import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';

export interface Child<Greeting> {
  process: ChildProcess;
  /** Its first message, which says that it serves. */
  greeting: Greeting;
  kill(): Promise<unknown>;
}

/** Runs a TypeScript file as a process, which reads `input` with `inputFromParent`. */
export async function startChild<Greeting>(
  file: string,
  input = {},
  env = process.env,
): Promise<Child<Greeting>> {
  const child = fork(file, { env, execArgv: ['--import', 'jiti/register'] });
  const exited = once(child, 'exit');
  child.send(input);
  const [greeting] = await Promise.race([
    once(child, 'message'),
    exited.then(() => Promise.reject(new Error(`${file} ended before it served.`))),
  ]);
  return { process: child, greeting, kill: () => (child.kill('SIGKILL'), exited) };
}

/** Also ends this process when its parent is gone. */
export async function inputFromParent<Input>(): Promise<Input> {
  process.on('disconnect', () => process.exit());
  const [input] = await once(process, 'message');
  return input;
}
