import type { Chunk } from './part-writer';

interface Part {
  type: string;
  text?: string;
  approval?: object;
  [key: string]: unknown;
}

/** The message that a page makes of these chunks. The SDK's reader copies it for every chunk. */
export function assembleAnswer(chunks: Chunk[]): { parts: Part[]; metadata: unknown } {
  const parts = new Map<string, Part>();
  let metadata: unknown;
  for (const chunk of chunks) {
    if (chunk.type === 'message-metadata') metadata = chunk.messageMetadata;
    const key = getPartKey(chunk) ?? `place ${parts.size}`;
    const part = applyChunk(parts.get(key) ?? { type: '' }, chunk);
    if (part) parts.set(key, part);
  }
  return { parts: [...parts.values()], metadata };
}

function getPartKey(chunk: Chunk): string | undefined {
  if ('toolCallId' in chunk) return `call ${chunk.toolCallId}`;
  return 'id' in chunk ? chunk.id : undefined;
}

function applyChunk(part: Part, chunk: Chunk): Part | undefined {
  switch (chunk.type) {
    case 'start-step':
      return { type: 'step-start' };
    case 'text-start':
      return { type: 'text', text: '', state: 'streaming' };
    case 'reasoning-start':
      return { type: 'reasoning', id: chunk.id, text: '', state: 'streaming' };
    case 'text-delta':
    case 'reasoning-delta':
      return { ...part, text: (part.text ?? '') + chunk.delta };
    case 'text-end':
    case 'reasoning-end':
      return { ...part, state: 'done' };
    case 'tool-input-available': {
      const { toolCallId, toolName, input, providerExecuted, dynamic } = chunk;
      const name = dynamic ? { type: 'dynamic-tool', toolName } : { type: `tool-${toolName}` };
      return { ...name, toolCallId, state: 'input-available', input, providerExecuted };
    }
    case 'tool-approval-request':
      return { ...part, state: 'approval-requested', approval: { id: chunk.approvalId } };
    case 'tool-output-available':
      return { ...part, state: 'output-available', output: chunk.output };
    case 'tool-output-error':
      return { ...part, state: 'output-error', errorText: chunk.errorText };
    case 'tool-output-denied':
      return { ...part, state: 'output-denied', approval: { ...part.approval, approved: false } };
    default:
      return undefined;
  }
}
