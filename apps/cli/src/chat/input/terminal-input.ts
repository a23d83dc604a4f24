import { stdout } from '../../output/channel';
import { dim, type Line } from '../../output/line';
import type { Controls } from '../controls';
import { restoreLineBreaks, type History } from './history';
import type { Input } from './input';
import { isControl, isEnter, Keyboard, type Press } from './keyboard';
import { PlainEditor, ReadlineEditor, type LineEditor } from './line-editor';

const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';

/** Holds the terminal in raw mode for the whole chat, so that no key is echoed into an answer. */
export class TerminalInput implements Input {
  readonly isAttended = true;
  readonly #keyboard = new Keyboard(process.stdin, (press) => this.#intercept(press));
  #editor: LineEditor | undefined;
  #isComposing = false;

  constructor(
    private readonly controls: Controls,
    private readonly history: History,
    private readonly isDumb: boolean,
  ) {
    process.stdin.setRawMode(true).on('end', () => controls.close());
    if (!isDumb) process.stdout.write(MARK_PASTES);
  }

  async readMessage(signal: AbortSignal): Promise<string | undefined> {
    this.#isComposing = true;
    try {
      for (let wasWarned = false; ;) {
        const next = () => this.#keyboard.readKeyOrTypeAhead(signal);
        const draft = await this.#compose('> ', next, this.history.listLines());
        if (!draft?.isDropped) {
          if (draft?.text.trim()) this.history.add(draft.text);
          return draft?.text;
        }
        if (wasWarned && draft.text === '') return undefined;
        wasWarned = draft.text === '';
        if (wasWarned) stdout.print([[dim('Press Ctrl-C again, or Ctrl-D, to leave.')]]);
      }
    } finally {
      this.#isComposing = false;
    }
  }

  async readChoice(question: Line, signal: AbortSignal): Promise<string | undefined> {
    await this.#keyboard.setAside(signal);
    if (signal.aborted) return undefined;
    stdout.write([...question, ' ']);
    const word = await this.#keyboard.readWord(signal);
    stdout.print([[word ?? '']]);
    return word;
  }

  async readReply(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    await this.#keyboard.setAside(signal);
    if (signal.aborted) return undefined;
    return (await this.#compose(`${prompt} `, () => this.#keyboard.readKey(signal), []))?.text;
  }

  announce(line: Line): void {
    const print = () => stdout.print([line]);
    if (this.#editor) this.#editor.printAbove(print);
    else print();
  }

  close(): void {
    if (!this.isDumb) process.stdout.write(UNMARK_PASTES);
    process.stdin.setRawMode(false).pause();
  }

  /** While a message is being written, these keys belong to the editor. */
  #intercept(press: Press): boolean {
    if (this.#isComposing) return false;
    if (isControl(press, 'c')) {
      this.#keyboard.discard();
      this.controls.interrupt();
    } else if (isControl(press, 'd') && !this.#editor?.text) this.controls.close();
    else return false;
    return true;
  }

  /** Enter sends, except in a paste, with Alt, or after a backslash. */
  async #compose(prompt: string, next: () => Promise<Press | undefined>, history: string[]) {
    const lines: string[] = [];
    for (;;) {
      const { line, end } = await this.#edit(lines.length === 0 ? prompt : '… ', next, history);
      if (!end || isControl(end, 'd')) return undefined;
      const isJoined = !end.isPasted && line.endsWith('\\');
      lines.push(isJoined ? line.slice(0, -1) : line);
      const isDropped = isControl(end, 'c');
      if (isDropped || !(isJoined || end.isPasted || end.meta)) {
        return { text: lines.join('\n'), isDropped };
      }
    }
  }

  async #edit(prompt: string, next: () => Promise<Press | undefined>, history: string[]) {
    const editor = this.isDumb
      ? new PlainEditor(process.stdout, prompt)
      : new ReadlineEditor(process.stdout, prompt, [...history]);
    const endsLine = (press: Press) =>
      isEnter(press) || isControl(press, 'c') || (isControl(press, 'd') && editor.text === '');
    this.#editor = editor;
    let isRecalled = false;
    let end = await next();
    for (; end && !endsLine(end); end = await next()) {
      isRecalled ||= end.name === 'up' || isControl(end, 'p');
      editor.press(end);
    }
    const line = isRecalled ? restoreLineBreaks(editor.text) : editor.text;
    editor.finish();
    this.#editor = undefined;
    return { line, end };
  }
}
