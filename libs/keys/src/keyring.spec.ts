import { Keyring } from './keyring';

const OLD = 'o'.repeat(32);
const NEW = 'n'.repeat(32);

test('a sealed text opens only whole, for its purpose, with its key', () => {
  const box = new Keyring(OLD).seal('a secret', 'here');
  expect(box.includes('a secret')).toBe(false);
  expect(new Keyring(OLD).open(box, 'here')).toBe('a secret');
  expect(new Keyring(OLD).open(box, 'elsewhere')).toBeUndefined();
  expect(new Keyring(NEW).open(box, 'here')).toBeUndefined();
  expect(new Keyring(OLD).open(box.subarray(0, -1), 'here')).toBeUndefined();
});

test('after a rotation, what the previous key made still opens and verifies', () => {
  const [old, rotated] = [new Keyring(OLD), new Keyring(NEW, [OLD])];
  expect(rotated.keyId).not.toBe(old.keyId);
  expect(rotated.open(old.seal('a secret', 'here'), 'here')).toBe('a secret');
  expect(rotated.hasSigned('it', old.sign('it'), old.keyId)).toBe(true);
  expect(rotated.hasSigned('other', old.sign('it'), old.keyId)).toBe(false);
  expect(rotated.checkTag('it', old.computeTag('it'))).toBe('valid');
});

test('a forged tag is told from one by an unknown key', () => {
  const tag = new Keyring(OLD).computeTag('it');
  expect(new Keyring(OLD).checkTag('other', tag)).toBe('forged');
  expect(new Keyring(NEW).checkTag('it', tag)).toBe('unknown_key');
});
