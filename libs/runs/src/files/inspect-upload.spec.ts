import { inspectUpload } from './inspect-upload';

test.each([
  ['\x89PNG\r\n\x1a\n\0', 'image/png'],
  ['\xff\xd8\xff\xe0', 'image/jpeg'],
  ['GIF89a\0', 'image/gif'],
  ['RIFF\n\0\0\0WEBPVP8 ', 'image/webp'],
  ['%PDF-1.7', 'application/pdf'],
  ['<svg onload="alert(1)"/>', 'text/plain'],
])('%j is %s, whatever its name', (start, mediaType) => {
  const bytes = Buffer.from(start, 'latin1');
  expect(inspectUpload({ name: 'a.png', bytes }).mediaType).toBe(mediaType);
});

test.each([
  ['C:\\scans\\a.pdf', 'a.pdf'],
  ['a\r\n\0\u202E.txt', 'a.txt'],
  ['..', 'file'],
  [`${'a'.repeat(300)}.txt`, `${'a'.repeat(196)}.txt`],
])('the name %j becomes %s', (name, safe) => {
  expect(inspectUpload({ name, bytes: Buffer.from('a') }).name).toBe(safe);
});
