import { type Protocol, withPath } from '../protocol';
import { MessageReader } from './reader';
import { messagesRequest } from './request';

export const anthropic: Protocol = {
  url: (baseUrl) =>
    withPath(baseUrl, (path) => `${path.replace(/\/v1(\/messages)?$/, '')}/v1/messages`),
  headers: (apiKey) => ({ 'anthropic-version': '2023-06-01', 'x-api-key': apiKey }),
  body: messagesRequest,
  reader: (onDelta) => new MessageReader(onDelta),
};
