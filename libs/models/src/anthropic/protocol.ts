import { type Protocol, changePath } from '../protocol';
import { MessageReader } from './reader';
import { buildMessagesRequest } from './request';

export const anthropic: Protocol = {
  url: (baseUrl) =>
    changePath(baseUrl, (path) => `${path.replace(/\/v1(\/messages)?$/, '')}/v1/messages`),
  headers: (apiKey) => ({ 'anthropic-version': '2023-06-01', 'x-api-key': apiKey }),
  body: buildMessagesRequest,
  reader: (onDelta) => new MessageReader(onDelta),
};
