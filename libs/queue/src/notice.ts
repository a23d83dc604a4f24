export const CHANGES = 'holdpoint:changes';
export const CANCELS = 'holdpoint:cancels';
/** The message that stands for notices that were lost. */
export const EVERYTHING = '*';

/** Only a hint to read a run again. What changed is in PostgreSQL. */
export interface RunNotice {
  id: string;
  organizationId: string;
  conversationId: string;
}

export function encodeNotices(notices: RunNotice[]): string {
  return notices.map((run) => `${run.id} ${run.organizationId} ${run.conversationId}`).join('\n');
}

export function decodeNotices(message: string): RunNotice[] {
  return message.split('\n').map((line) => {
    const [id = '', organizationId = '', conversationId = ''] = line.split(' ');
    return { id, organizationId, conversationId };
  });
}
