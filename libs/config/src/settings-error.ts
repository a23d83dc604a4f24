/** Names the setting and what it must be. It never holds the value, which may be a secret. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';
}
