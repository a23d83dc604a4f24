/**
 * JSON that providers accept. `JSON.stringify` escapes a lone surrogate, which they refuse, so it
 * becomes U+FFFD. Escaped backslashes are matched too, so that the text `\ud800` stays as it is.
 */
export function requestJson(body: object): string {
  const json = JSON.stringify(body);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (found) =>
    found === '\\\\' ? found : '\ufffd',
  );
}
