import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@holdpoint/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { sendProblem } from '../errors/send-problem';
import fastifyStatic from '@fastify/static';

const BUILT_CONSOLE = join(__dirname, '../../../console');

/** Named one by one, so that a mistyped API path still gets an error that a program can read. */
const SECTIONS = [
  'account',
  'agents',
  'chat',
  'invitation',
  'overview',
  'runs',
  'schedules',
  'settings',
  'sign-in',
  'workers',
];
const PAGE_PATHS = ['/', ...SECTIONS.flatMap((section) => [`/${section}`, `/${section}/*`])];

const HEADERS = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  // Addresses name runs and invitations, and a model's answer may link to any site.
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
};

/** The console's files hold no data, so anyone may load them. */
export function serveConsole(fastify: FastifyInstance): void {
  void fastify.register((scope, _options, done) => {
    scope.addHook('onRoute', (route) => {
      route.config = { ...route.config, access: 'nothing' };
    });
    scope.addHook('onRequest', (_request, reply, next) => {
      reply.headers(HEADERS);
      next();
    });
    void scope.register(fastifyStatic, {
      root: join(BUILT_CONSOLE, 'assets'),
      prefix: '/assets',
      index: false,
      decorateReply: false,
      suppressWarning: true,
      preCompressed: true,
      // Each name holds a hash of the file's content.
      immutable: true,
      maxAge: '1y',
    });
    for (const path of PAGE_PATHS) scope.get(path, sendPage);
    done();
  });
}

async function sendPage(_request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
  const page = await readFile(join(BUILT_CONSOLE, 'index.html'), 'utf8').catch(() => undefined);
  if (page === undefined) {
    const advice = 'The console is not built. Run "npm run build".';
    return sendProblem(reply, new Refusal('NOT_FOUND', advice));
  }
  const nonce = randomBytes(16).toString('base64');
  return reply
    .type('text/html; charset=utf-8')
    .header('cache-control', 'no-store')
    .header('content-security-policy', buildContentSecurityPolicy(nonce))
    .send(page.replace('</head>', `<meta property="csp-nonce" nonce="${nonce}" /></head>`));
}

/**
 * Scripts come only from this server's files. Radix locks scrolling behind a dialog with a style
 * element that it computes, so styles, and only styles, may also carry the page's nonce.
 */
function buildContentSecurityPolicy(styleNonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${styleNonce}'`,
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}
