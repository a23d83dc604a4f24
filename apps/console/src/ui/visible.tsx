import styles from './visible.module.css';

/** What takes no room, looks like a space or reorders text, and so could make two values look alike. */
const UNSEEN = /((?![ \n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]+)/u;

/** Untrusted text in which every character can be seen, and none affects the text around it. */
export function Visible({ children }: { children: string }) {
  return (
    <bdi className={styles.text} dir="ltr">
      {children.split(UNSEEN).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark
            key={index}
            className={styles.unseen}
            title="Characters that are otherwise invisible"
          >
            {Array.from(part, codeOf).join(' ')}
          </mark>
        ),
      )}
    </bdi>
  );
}

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}
