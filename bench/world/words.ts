const VOCABULARY_SIZE = 5000;

let state = 1;

/** Park and Miller's generator, so that every benchmark draws on the same words. */
function below(limit: number): number {
  state = (state * 48_271) % 0x7fffffff;
  return state % limit;
}

const vocabulary = Array.from({ length: VOCABULARY_SIZE }, () =>
  String.fromCharCode(...Array.from({ length: 2 + below(8) }, () => 97 + below(26))),
);

/** Repeated filler would compress to nothing, and flatter a system that compresses. */
export function randomWords(bytes: number): string {
  let text = '';
  while (text.length < bytes) text += `${vocabulary[below(VOCABULARY_SIZE)]} `;
  return text.slice(0, bytes);
}
