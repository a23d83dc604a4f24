import { Paperclip } from 'lucide-react';
import styles from './file-links.module.css';
import { formatSize } from './format';
import { Visible } from './visible';

export function FileLinks({ files }: { files: { id: string; name: string; size: number }[] }) {
  if (files.length === 0) return null;
  return (
    <ul className={styles.files} aria-label="Attached files">
      {files.map(({ id, name, size }) => (
        <li key={id}>
          <Paperclip aria-hidden />
          <a href={`/v1/files/${encodeURIComponent(id)}`} download>
            <Visible isData>{name}</Visible>
          </a>
          <span>{formatSize(size)}</span>
        </li>
      ))}
    </ul>
  );
}
