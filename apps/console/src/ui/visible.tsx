import styles from './visible.module.css';

/** What takes no room, looks like a space or reorders text, and so could make two values look alike. */
const UNSEEN = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}]+/u;
const BLANK_EDGE = /^[ \n]+|(?<![ \n])[ \n]+$/;

const IN_PROSE = new RegExp(`(${UNSEEN.source})`, 'u');
const IN_DATA = new RegExp(`(${BLANK_EDGE.source}|${UNSEEN.source})`, 'u');

interface VisibleProps {
  children: string;
  /** A name or a value, which a space or line break at either end makes a different one. */
  isData?: boolean;
}

/** Untrusted text in which every character can be seen, and none affects the text around it. */
export function Visible({ children, isData = false }: VisibleProps) {
  return (
    <bdi className={styles.text} dir="ltr">
      {children.split(isData ? IN_DATA : IN_PROSE).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark
            key={index}
            className={styles.unseen}
            title="Characters that are otherwise invisible"
          >
            {Array.from(part, formatCodePoint).join(' ')}
          </mark>
        ),
      )}
    </bdi>
  );
}

function formatCodePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}
