import { bearer, OPENAI, openAiUrl } from '../openai';
import type { Protocol } from '../protocol';
import { ResponseReader } from './reader';
import { responsesRequest } from './request';

export const openAiResponses: Protocol = {
  provider: OPENAI,
  url: (baseUrl) => openAiUrl(baseUrl, '/responses'),
  headers: bearer,
  body: responsesRequest,
  reader: (onDelta) => new ResponseReader(onDelta),
};
