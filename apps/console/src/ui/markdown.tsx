import { memo } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import styles from './markdown.module.css';

const components: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
        {children}
      </a>
    ) : (
      children
    ),
  // Loading an image would hand its host whatever the model put in the address.
  img: ({ alt }) => <span className={styles.image}>Image not loaded{alt && `: ${alt}`}</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** A model's text. Raw HTML stays text, and only web and mail links can be followed. */
export const Markdown = memo(function Markdown({ children }: { children: string }) {
  return (
    <div className={styles.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components} urlTransform={toSafeUrl}>
        {children}
      </ReactMarkdown>
    </div>
  );
});

function toSafeUrl(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}
