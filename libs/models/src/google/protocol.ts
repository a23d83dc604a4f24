import { type Protocol, changePath } from '../protocol';
import { CandidateReader } from './reader';
import { buildContentRequest } from './request';

export const google: Protocol = {
  url(baseUrl, model) {
    const name = encodeURIComponent(model.replace(/^models\//, ''));
    const url = changePath(baseUrl, (path) => {
      const version = /\/v1(alpha|beta)?\d?(\/|$)/.test(path) ? '' : '/v1beta';
      return `${path}${version}/models/${name}:streamGenerateContent`;
    });
    url.searchParams.set('alt', 'sse');
    return url;
  },
  headers: (apiKey) => ({ 'x-goog-api-key': apiKey }),
  body: buildContentRequest,
  reader: (onDelta) => new CandidateReader(onDelta),
};
