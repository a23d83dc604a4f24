import { PassThrough } from 'node:stream';
import { isControl, isEnter, Keyboard } from './keyboard';

test('text that was set aside for a question comes back with no Enter that sends', async () => {
  const { signal } = new AbortController();
  const source = new PassThrough();
  const keyboard = new Keyboard(source, () => false);
  source.end('a\rb\r\r');
  await keyboard.setAside(signal);

  const keys = [];
  for (let press; (press = await keyboard.readKeyOrTypeAhead(signal));) {
    keys.push(isEnter(press) && press.meta ? 'new line' : press.name);
  }
  expect(keys).toEqual(['a', 'new line', 'b']);
});

test.concurrent.each([
  ['y', 'y'],
  ['yes\r', 'yes'],
  ['y\x7f', ''],
  ['y\x7f\r', ''],
  ['y\x1b', ''],
  ['y\x1b[D', ''],
  ['y\x1b[200~our order\x1b[201~', ''],
])('the keys %j give the choice %j', async (keys, choice) => {
  const source = new PassThrough();
  const word = new Keyboard(source, () => false).readWord(new AbortController().signal);
  source.write(keys);
  expect(await word).toBe(choice);
});

test('Ctrl-C takes back the key before it', async () => {
  const source = new PassThrough();
  const keyboard = new Keyboard(source, (press) => isControl(press, 'c'));
  const word = keyboard.readWord(new AbortController().signal);
  source.write('y\x03');
  expect(await word).toBe('');
});
