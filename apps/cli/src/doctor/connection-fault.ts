const FAULTS: [RegExp, string, string][] = [
  [
    /ECONNREFUSED/,
    'Nothing listens at the address',
    'Start the server, or correct the host and port',
  ],
  [/ENOTFOUND|EAI_AGAIN/, 'The host name is unknown', 'Correct the host'],
  [/^28\w{3} |WRONGPASS|NOAUTH/, 'The server refused the sign-in', 'Correct the user and password'],
  [/^3D000 /, 'The database does not exist', 'Create it, or correct its name'],
  [/^42501 |NOPERM/, 'The user lacks a permission', 'Grant it, or name another user'],
  [
    /SSL|TLS|CERT/,
    'The TLS handshake failed',
    "Check the server's certificate, and the TLS options",
  ],
];

/** The cause and the fix. A driver's own words may quote the URL, so they are never shown. */
export function explainFault(error: unknown, setting: string): [string, string] {
  const { code, message } = error as NodeJS.ErrnoException;
  const [, cause = 'The server does not answer as expected', fix = 'Check the host and port'] =
    FAULTS.find(([pattern]) => pattern.test(`${code} ${message}`)) ?? [];
  return [`${cause}.`, `${fix} in ${setting}.`];
}
