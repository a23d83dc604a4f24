import { resolveNoAuthToken } from './request-authenticator';

test.each([
  [undefined, 'owner'],
  ['Bearer placeholder', 'owner'],
  ['Bearer hp_cut', 'hp_cut'],
])('without auth, the header %j is judged as the token %j', (header, token) => {
  expect(resolveNoAuthToken('owner', header)).toBe(token);
});
