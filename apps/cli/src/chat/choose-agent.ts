import { bold, dim, excerpt, indented, table } from '../output/line';
import type { Refuse } from './options';
import type { Stage } from './stage';
import type { Venue } from './venue';

/** The one that was named, the only one, or the one picked from a list. */
export async function chooseAgent(
  venue: Venue,
  named: string | undefined,
  { input, transcript, controls }: Stage,
  refuse: Refuse,
): Promise<string | undefined> {
  const agents = await venue.agents();
  const names = agents.map(({ name }) => name);
  if (names.length === 0) throw new Error('There is no agent to talk to.');
  const known = `The agents are: ${names.join(', ')}.`;
  if (named !== undefined) {
    if (names.includes(named)) return named;
    throw new Error(`There is no agent ${JSON.stringify(named)}. ${known}`);
  }
  if (names.length === 1) return names[0];
  if (!input.isAttended) refuse(`choose an agent with --agent. ${known}`);

  const rows = agents.map(({ name, description }, index) => [
    dim(String(index + 1)),
    bold(name),
    excerpt(description ?? '', 60),
  ]);
  transcript.print(indented(table(rows)));
  for (;;) {
    const reply = await input.readReply('Which agent (number or name)?', controls.closed);
    if (reply === undefined) return undefined;
    const name = names.find((each) => each === reply.trim()) ?? names[Number(reply) - 1];
    if (name) return name;
  }
}
