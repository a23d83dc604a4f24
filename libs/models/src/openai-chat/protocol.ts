import { toBearerHeader, openAiUrl } from '../openai';
import type { Protocol } from '../protocol';
import { ChatReader } from './reader';
import { buildChatRequest } from './request';

export const openAiChat: Protocol = {
  url: (baseUrl) => openAiUrl(baseUrl, '/chat/completions'),
  headers: toBearerHeader,
  body: buildChatRequest,
  reader: (onDelta, { settings }) =>
    new ChatReader(onDelta, Number(settings.max_completion_tokens ?? settings.max_tokens)),
};
