import { bearer, openAiUrl } from '../openai';
import type { Protocol } from '../protocol';
import { ResponseReader } from './reader';
import { responsesRequest } from './request';

export const openAiResponses: Protocol = {
  url: (baseUrl) => openAiUrl(baseUrl, '/responses'),
  headers: bearer,
  body: responsesRequest,
  reader: (onDelta) => new ResponseReader(onDelta),
};
