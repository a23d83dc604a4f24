import { generateKeyPairSync, sign } from 'node:crypto';
import {
  computeDigest,
  extend,
  formatPublicKey,
  computeKeyId,
  createGenesisHead,
  parsePublicKey,
  buildSignedStatement,
} from '@holdpoint/core';
import { fuzzing, junkLike } from '../../../../test/support/fuzz';
import { changeOrigin, changeStatement, extendChanges } from '../change';
import { verifyExport } from './verify-export';
import { writeExport } from './write-export';
import fc from 'fast-check';

const organizationId = 'org';
const by = { id: 'u', email: 'approver@example.com', role: 'ADMIN' as const, groups: [] };
const SEED = 20;
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

function newSigner() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const keyId = computeKeyId(publicKey);
  return { publicKey, keyId, sign: (text: string) => sign(null, Buffer.from(text), privateKey) };
}
const [server, other] = [newSigner(), newSigner()];

interface Link {
  entry: object;
  status?: 'COMPLETED' | 'FAILED';
  blank?: boolean;
  salt?: Buffer;
}

function run(id: string, links: Link[], signer = server) {
  const owner = { id, organizationId };
  let head = createGenesisHead(owner);
  const checkpoints = links.map(({ entry, status, blank, salt = Buffer.alloc(16) }) => {
    const body = JSON.stringify({ at: 1, entries: [entry] });
    const content = { salt, json: Buffer.from(body) };
    head = extend(head, { format: 1, ...content });
    const { keyId } = signer;
    const signature = status && signer.sign(buildSignedStatement(owner, head, status, keyId));
    return {
      type: 'checkpoint',
      number: head.number,
      format: 1,
      hash: head.hash.toString('hex'),
      ...(signature && { signed: { status, keyId, signature: signature.toString('hex') } }),
      ...(blank
        ? { erased: true, digest: computeDigest(content).toString('hex') }
        : { time: '', salt: content.salt.toString('hex'), body }),
    };
  });
  return [{ type: 'run', id, checkpoints: links.length }, ...checkpoints];
}

function change() {
  const body = JSON.stringify({ at: 1, by, change: { type: 'agent_deleted', name: 'desk' } });
  const previous = changeOrigin(organizationId);
  const head = extendChanges(previous, body);
  const { keyId } = server;
  const signature = server.sign(changeStatement(organizationId, head, keyId)).toString('hex');
  const hashes = { previous: previous.hash.toString('hex'), hash: head.hash.toString('hex') };
  return { type: 'change', number: 1, time: '', ...hashes, signed: { keyId, signature }, body };
}

async function exportOf(records, signer = server) {
  const lines: string[] = [];
  const about = { organizationId, scope: { runId: 'a' }, by };
  for await (const line of writeExport(signer, about, records)) lines.push(line);
  return lines;
}

const verify = (file: string[] | Buffer, keys = [server.publicKey]) =>
  verifyExport([Buffer.isBuffer(file) ? file : Buffer.from(file.join(''))], keys);

const attempt = {
  entry: {
    type: 'attempt',
    arguments: { amount: 50, body: 'é\ufffd\u0a41\u4e00\u0a41😀\u2028\r\n' },
  },
};
const completed: Link = { entry: { type: 'completed' }, status: 'COMPLETED' };
const erasure = { entry: { type: 'erased', by, at: 0 } };
const content = () => [...run('a', [attempt, completed]), ...run('b', [attempt]), change()];
const NAMES = [
  'run a',
  'checkpoint 1 of run a',
  'checkpoint 2 of run a',
  'run b',
  'checkpoint 1 of run b',
  'change 1',
];

let lines: string[];
beforeAll(async () => {
  lines = await exportOf(content());
});

describe('a file that was tampered with', () => {
  test('fails at the line of any changed byte', async () => {
    const short = await exportOf(run('a', [{ ...attempt, status: 'COMPLETED' }]));
    const file = Buffer.from(short.join(''));
    const flips = fc.sample(fc.integer({ min: 1, max: 255 }), { seed: SEED, numRuns: file.length });
    let line = 1;
    for (const [at, flip] of flips.entries()) {
      const changed = Buffer.from(file);
      changed[at] ^= flip;
      expect([at, await verify(changed)]).toMatchObject([at, { verified: false, line }]);
      if (file[at] === 10) line++;
    }
    expect(line).toBe(short.length + 1);
  });

  test('fails where invalid bytes took the place of a replacement character', async () => {
    const utf8 = Buffer.from(lines.join(''));
    utf8[utf8.indexOf('\ufffd')] = 0xf0;
    const loneSurrogate = utf16(`\ufeff${lines.join('').replace('\ufffd', '\ud800')}`);
    for (const file of [utf8, loneSurrogate]) {
      expect(await verify(file)).toMatchObject({
        line: 3,
        message: expect.stringMatching(
          /^Checkpoint 1 of run a was changed\. It is not valid Unicode/,
        ),
      });
    }
  });

  test('fails wherever it is cut short', async () => {
    const file = Buffer.from(lines.join('').trimEnd());
    const cuts = fc.sample(fc.nat(file.length - 1), { seed: SEED, numRuns: 100 });
    for (const length of [0, 1, file.length - 1, ...cuts]) {
      expect(await verify(file.subarray(0, length))).toMatchObject({ verified: false });
    }
    for (let kept = 1; kept < lines.length; kept++) {
      expect(await verify(lines.slice(0, kept))).toMatchObject({
        kind: 'truncated',
        line: kept + 1,
      });
    }
  });

  test.each(NAMES.map((name, index) => [name, index + 1] as const))(
    'names %s when it is changed, removed, moved or pushed down',
    async (name, at) => {
      const fault = (kind: string) => ({
        kind,
        line: at + 1,
        message: expect.stringMatching(new RegExp(name, 'i')),
      });
      const twoKeys = lines[at].replace(',"seal"', ',"type":"other","seal"');
      expect(await verify(lines.with(at, twoKeys))).toMatchObject(fault('changed'));
      expect(await verify(lines.toSpliced(at, 1))).toMatchObject(fault('removed'));
      expect(await verify(lines.toSpliced(at, 2, lines[at + 1], lines[at]))).toMatchObject(
        fault('reordered'),
      );
      expect(await verify(lines.toSpliced(at, 0, '{}\n'))).toMatchObject(fault('added'));
    },
  );

  test('fails when any line is removed, repeated or taken from another export', async () => {
    const twin = await exportOf(content());
    for (const [at, text] of lines.entries()) {
      expect(await verify(lines.toSpliced(at, 1))).toMatchObject({ verified: false, line: at + 1 });
      expect(await verify(lines.toSpliced(at, 0, text))).toMatchObject({
        kind: 'added',
        line: at + 2,
      });
      expect(await verify(lines.with(at, twin[at]))).toMatchObject({
        kind: 'changed',
        line: Math.max(at + 1, 2),
      });
    }
  });

  test('fails on a duplicate key that leaves the parsed value the same', async () => {
    const doubled = lines[2].replace('"amount":50', '"amount":5,"amount":50');
    expect(JSON.parse(doubled)).toEqual(JSON.parse(lines[2]));
    expect(await verify(lines.with(2, doubled))).toMatchObject({ kind: 'changed', line: 3 });
  });

  test('names a run that was removed whole, also from an export with several manifests', async () => {
    const long = await exportOf(
      Array.from({ length: 510 }, (_, id) => run(`r${id}`, [attempt])).flat(),
    );
    expect(long.filter((line) => line.includes('"manifest"'))).toHaveLength(2);
    const at = long.findIndex((line) => line.includes('"id":"r505"'));
    expect(await verify(long.toSpliced(at, 2))).toMatchObject({ message: 'Run r505 was removed.' });
  });

  test('fails when another key signed it all, whichever key it names', async () => {
    expect(await verify(await exportOf(content(), other))).toMatchObject({ kind: 'untrusted' });
    const posing = await exportOf(content(), { ...other, keyId: server.keyId });
    expect(await verify(posing)).toMatchObject({ kind: 'changed', line: 1 });
  });
});

test.each<[string, (text: string) => Buffer]>([
  ['as it came', (text) => Buffer.from(text)],
  ['without its last line break', (text) => Buffer.from(text.trimEnd())],
  ['with CRLF and a BOM', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}\r\n`)],
  ['as UTF-16LE', (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['as UTF-16BE', (text) => utf16(`\ufeff${text}`).swap16()],
])('a file saved %s verifies, read byte by byte', async (_, save) => {
  const bytes = [...save(lines.join(''))].map((byte) => Uint8Array.of(byte));
  const key = parsePublicKey(formatPublicKey(server.publicKey));
  expect(await verifyExport(bytes, key ? [key] : [])).toMatchObject({
    verified: true,
    runs: [
      { id: 'a', status: 'COMPLETED' },
      { id: 'b', status: null },
    ],
    changes: 1,
  });
});

test('UTF-16 without a byte order mark is refused, with the cause', async () => {
  for (const file of [utf16(lines.join('')), utf16(lines.join('')).swap16()]) {
    expect(await verify(file)).toMatchObject({
      verified: false,
      message: expect.stringContaining('UTF-16 without a byte order mark'),
    });
  }
});

test('lines that end with CR alone are refused, with the cause', async () => {
  expect(await verify(lines.map((line) => line.replace('\n', '\r')))).toMatchObject({
    verified: false,
    message: expect.stringContaining('CR alone'),
  });
});

test('any edit, in any encoding and any chunks, is a verdict, and verifies only if the records stand', async () => {
  const short = (await exportOf(run('a', [completed]))).join('');
  const records = (text: string) => text.split(/\r?\n|\r$/).filter(Boolean);
  const encodings = fc.constantFrom('utf8', 'utf16le');
  await fc.assert(
    fc.asyncProperty(
      junkLike(fc.constant(short)),
      encodings,
      fc.nat(),
      async (text, encoding, cut) => {
        const bytes = Buffer.from(
          encoding === 'utf8' ? text : text.replace(/^\ufeff?/, '\ufeff'),
          encoding,
        );
        const at = cut % (bytes.length + 1);
        const verdict = await verifyExport(
          [bytes.subarray(0, at), bytes.subarray(at)],
          [server.publicKey],
        );
        const refusal = { line: expect.any(Number), message: expect.stringMatching(/^[A-Z].+\.$/) };
        expect({ ...verdict, records: records(text.replace(/^\ufeff/, '')) }).toMatchObject(
          verdict.verified ? { records: records(short) } : refusal,
        );
      },
    ),
    fuzzing(150),
  );
});

test('any line is a public key or is refused, and never throws', () => {
  const line = formatPublicKey(server.publicKey);
  fc.assert(
    fc.property(junkLike(fc.constant(line)), (text) => {
      const key = parsePublicKey(text);
      if (!key) return;
      // The last character holds two bits that belong to no byte.
      expect(formatPublicKey(key).slice(0, -1)).toBe(text.trim().slice(0, -1));
    }),
    fuzzing(200),
  );
});

describe('the chains in a sealed file', () => {
  const verdictOn = async (records, keys?) => verify(await exportOf(records), keys);

  test('are final only when no run can go on', async () => {
    expect(await verdictOn(run('a', [completed]))).toMatchObject({ final: true });
    expect(await verdictOn(run('a', [{ ...attempt, status: 'FAILED' }]))).toMatchObject({
      final: false,
    });
    expect(await verdictOn(content())).toMatchObject({ final: false });
  });

  test('are final once a failed run is erased', async () => {
    const failed: Link = { entry: { type: 'failed' }, status: 'FAILED' };
    expect(await verdictOn(run('a', [failed]))).toMatchObject({ final: false });
    const erased = run('a', [
      { ...failed, blank: true },
      { ...erasure, status: 'FAILED' },
    ]);
    expect(await verdictOn(erased)).toMatchObject({ final: true, runs: [{ status: 'FAILED' }] });
  });

  test('take no status from a signature that could not be checked', async () => {
    const claimed = run('a', [{ ...attempt, status: 'COMPLETED' }], other);
    expect(await verdictOn(claimed)).toMatchObject({ final: false, runs: [{ status: null }] });
    expect(await verdictOn(run('a', [completed], other))).toMatchObject({
      final: true,
      runs: [{ status: 'COMPLETED' }],
    });
  });

  test.each(['decided', 'completed', 'failed', 'cancelled', 'erased'])(
    'fail when the entry %s is not signed',
    async (type) => {
      expect(await verdictOn(run('a', [{ entry: { type } }]))).toMatchObject({
        message: 'Checkpoint 1 of run a lacks its signature.',
      });
    },
  );

  test('fail when a salt is not 16 bytes long', async () => {
    expect(await verdictOn(run('a', [{ ...attempt, salt: Buffer.alloc(17) }]))).toMatchObject({
      message: 'Checkpoint 1 of run a has a salt of the wrong length.',
    });
  });

  test('fail when a body does not match its hash', async () => {
    const [opening, first, last] = run('a', [attempt, completed]);
    expect(await verdictOn([opening, { ...first, body: '{"entries":[]}' }, last])).toMatchObject({
      message: 'Checkpoint 1 of run a does not follow from the one before.',
    });
    expect(await verdictOn([{ ...change(), body: '{}' }])).toMatchObject({ verified: false });
  });

  test('have their earlier signatures checked, or say that the key was not given', async () => {
    const older = run('a', [completed], other);
    const both = [server.publicKey, other.publicKey];
    expect(await verdictOn(older)).toMatchObject({ uncheckedKeyIds: [other.keyId] });
    expect(await verdictOn(older, both)).toMatchObject({ uncheckedKeyIds: [] });
    expect(await verdictOn(run('a', [completed], { ...other, keyId: server.keyId }))).toMatchObject(
      {
        message: 'Checkpoint 1 of run a has a false signature.',
      },
    );
  });

  test('may lack bodies only before a signed erasure', async () => {
    const blank = { ...completed, blank: true };
    const signed: Link = { ...erasure, status: 'COMPLETED' };
    expect(await verdictOn(run('a', [blank, signed]))).toMatchObject({
      runs: [{ erased: { by, time: '1970-01-01T00:00:00.000Z' } }],
    });
    for (const links of [[blank], [blank, completed], [signed, blank]]) {
      expect(await verdictOn(run('a', links))).toMatchObject({
        message: expect.stringContaining('no signed erasure follows'),
      });
    }
  });
});
