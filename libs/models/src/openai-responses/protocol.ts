import { toBearerHeader, openAiUrl } from '../openai';
import type { Protocol } from '../protocol';
import { ResponseReader } from './reader';
import { buildResponsesRequest } from './request';

export const openAiResponses: Protocol = {
  url: (baseUrl) => openAiUrl(baseUrl, '/responses'),
  headers: toBearerHeader,
  body: buildResponsesRequest,
  reader: (onDelta) => new ResponseReader(onDelta),
};
