import { join } from 'node:path';
import { startChild } from '../child';
import { post } from '../post';
import type { Handlers } from './peer-server';

export interface Peer<Served extends Handlers> {
  pid: number;
  call<Name extends keyof Served & string>(
    name: Name,
    ...input: Parameters<Served[Name]>
  ): Promise<Awaited<ReturnType<Served[Name]>>>;
  kill(): Promise<unknown>;
}

/** It gets no environment, where a variable might turn on tracing. */
export async function startPeer<Served extends Handlers>(
  file: string,
  input: object,
): Promise<Peer<Served>> {
  const child = await startChild<string>(join(__dirname, file), input, {});
  return {
    pid: Number(child.process.pid),
    call: async (name, ...[input]) =>
      JSON.parse(await post(`${child.greeting}/${name}`, JSON.stringify(input ?? null))),
    kill: child.kill,
  };
}
