import { type Protocol, withPath } from '../protocol';
import { CandidateReader } from './reader';
import { contentRequest } from './request';
import { PROVIDER_ORIGINS } from '../provider-origins';

export const google: Protocol = {
  provider: {
    url: PROVIDER_ORIGINS.google,
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    keyVariable: 'GEMINI_API_KEY',
  },
  url(baseUrl, model) {
    const name = encodeURIComponent(model.replace(/^models\//, ''));
    const url = withPath(baseUrl, (path) => {
      const version = /\/v1(alpha|beta)?\d?(\/|$)/.test(path) ? '' : '/v1beta';
      return `${path}${version}/models/${name}:streamGenerateContent`;
    });
    url.searchParams.set('alt', 'sse');
    return url;
  },
  headers: (apiKey) => ({ 'x-goog-api-key': apiKey }),
  body: contentRequest,
  reader: (onDelta) => new CandidateReader(onDelta),
};
