import type { Decision, Hold, Json } from '@holdpoint/client';
import { bold, type Line } from '../output/line';
import type { Input } from './input/input';

type Verdict = Omit<Decision, 'toolCallId'>;
type Prompter = Pick<Input, 'readChoice' | 'readReply'>;

const APPROVAL: Line = [
  'Approve? ',
  bold('[y]'),
  'es, ',
  bold('[n]'),
  'o, or deny with a ',
  bold('[r]'),
  'eason:',
];
/** It has no "y": a habit of approving must not pay twice. */
const DOUBT: Line = [
  'It ',
  bold('[t]'),
  'ook effect, ',
  bold('[s]'),
  'end it again, or leave it ',
  bold('[u]'),
  'nknown:',
];

/** Asks until the answer is one of the choices. Undefined if none comes. */
export async function askDecision(
  { viewerActions }: Pick<Hold, 'viewerActions'>,
  input: Prompter,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const isQuestion = viewerActions.includes('ANSWER');
  const reply = async (prompt: string, toVerdict: (text: string) => Verdict) => {
    const text = await input.readReply(prompt, signal, !isQuestion);
    return text === undefined ? undefined : toVerdict(text.trim());
  };
  if (isQuestion) {
    return reply('Your answer (empty to decline):', (result) =>
      result ? { approved: true, result } : { approved: false },
    );
  }

  const isOpenDoubt = viewerActions.includes('RECORD_RESULT');
  for (let isFollowUp = false; ; isFollowUp = true) {
    const typed = await input.readChoice(isOpenDoubt ? DOUBT : APPROVAL, signal, isFollowUp);
    if (typed === undefined) return undefined;
    const choice = typed.trim().toLowerCase();
    if (isOpenDoubt) {
      if (choice === 's') return { approved: true };
      if (choice === 'u') return { approved: false };
      if (choice === 't') return reply('What it returned (optional):', toTookEffectVerdict);
    } else {
      if (choice === 'y' || choice === 'yes') return { approved: true };
      if (choice === 'n' || choice === 'no') return { approved: false };
      if (choice === 'r')
        return reply('Reason:', (text) => ({ approved: false, reason: text || undefined }));
    }
  }
}

/** An approval without a result would send the call again, so there always is one. */
function toTookEffectVerdict(text: string): Verdict {
  return { approved: true, result: parseLeniently(text) ?? {} };
}

function parseLeniently(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return text || null;
  }
}
