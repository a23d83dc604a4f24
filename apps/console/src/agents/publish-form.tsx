import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { useBlocker, useNavigate } from 'react-router';
import { graphql } from '../api/graphql';
import { queryClient } from '../api/query-client';
import { request } from '../api/request';
import { useGraphql } from '../api/use-graphql';
import { NO_VERSION, useVersionedChange } from '../api/use-versioned-change';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { ConflictNotice } from '../ui/conflict-notice';
import { Confirm } from '../ui/dialog';
import { Field, Select } from '../ui/form';
import { formatCount } from '../ui/format';
import { ErrorNotice, Notice } from '../ui/states';
import { CodeEditor, type EditorHandle, type Diagnostic } from './code-editor';
import styles from './publish-form.module.css';
import { type Agent, toAgentPath, useAgents } from './use-agents';

const CONFIG = 'config.yaml';
const TYPING_PAUSE_MS = 300;

const CheckAgent = graphql(`
  query CheckAgent($input: PublishAgentInput!) {
    checkAgent(input: $input) {
      name
      errors {
        file
        line
        message
      }
      warnings {
        file
        line
        message
      }
    }
  }
`);

const PublishAgent = graphql(`
  mutation PublishAgent($input: PublishAgentInput!) {
    publishAgent(input: $input) {
      agent {
        name
      }
    }
  }
`);

type Texts = Record<string, string>;

interface PublishFormProps {
  /** The agent as it was when the form was opened. */
  edited?: Agent;
  source: string;
  files: Texts;
}

export function PublishForm({ edited, source, files }: PublishFormProps) {
  const name = edited?.name;
  const organizationId = useViewer().organization.id;
  const [original] = useState<Texts>({ [CONFIG]: source, ...files });
  const [texts, setTexts] = useState(original);
  const [file, setFile] = useState(CONFIG);
  const editor = useRef<EditorHandle>(null);
  const navigate = useNavigate();
  const inputOf = ({ [CONFIG]: config = '', ...others }: Texts) => ({
    input: { organizationId, source: config, files: others },
  });

  const paused = usePaused(texts);
  const check = useGraphql(CheckAgent, inputOf(paused), { keepsPrevious: true });
  const publish = useVersionedChange(PublishAgent, NO_VERSION);
  const publishing = useMutation({ mutationFn: publishTexts });
  const leaving = useBlocker(texts !== original && !publish.isPending && !publish.isSuccess);
  const { errors = [], warnings = [], name: newName } = check.data?.checkAgent ?? {};
  const problems = [
    ...errors.map((each) => ({ ...each, tone: 'danger' as const })),
    ...warnings.map((each) => ({ ...each, tone: 'warning' as const })),
  ];
  const isTaken = useAgents().data?.viewer.organization.agents.some(
    (each) => each.name === newName && each.isPublished,
  );
  const isChecked = paused === texts && check.isSuccess && !check.isPlaceholderData;

  function show(problem: Diagnostic & { file: string }) {
    if (Object.hasOwn(texts, problem.file)) setFile(problem.file);
    requestAnimationFrame(() => editor.current?.goTo(problem.line));
  }

  async function open(published: string) {
    await queryClient.invalidateQueries();
    await navigate(toAgentPath(published));
  }

  /** The file's own name decides which agent it replaces, and so which version was seen. */
  async function publishTexts() {
    const { input } = inputOf(texts);
    const checked = isChecked
      ? check.data
      : await request(CheckAgent, { input }).catch(() => check.data);
    const expectedVersion =
      edited && checked?.checkAgent.name === name ? edited.version : NO_VERSION;
    publish.mutate(
      { input: { ...input, expectedVersion } },
      { onSuccess: ({ publishAgent }) => void open(publishAgent.agent.name) },
    );
  }

  function submit() {
    if (isChecked && problems[0]?.tone === 'danger') show(problems[0]);
    else publishing.mutate();
  }

  return (
    <div className={styles.form}>
      {Object.keys(texts).length > 1 && (
        <Field label="File">
          <Select value={file} onChange={(event) => setFile(event.target.value)}>
            {Object.keys(texts).map((path) => (
              <option key={path}>{path}</option>
            ))}
          </Select>
        </Field>
      )}
      <CodeEditor
        ref={editor}
        label={file}
        value={texts[file] ?? ''}
        remarks={problems.filter((each) => each.file === file)}
        onChange={(text) => {
          setTexts({ ...texts, [file]: text });
          publish.reset();
        }}
      />
      <div className={styles.footer}>
        {problems.length > 0 && (
          <ul className={styles.problems} aria-label="Problems">
            {problems.map((problem, index) => (
              <li key={index}>
                <button type="button" data-tone={problem.tone} onClick={() => show(problem)}>
                  <strong>
                    {problem.tone === 'danger' ? 'Error' : 'Warning'}
                    {problem.file !== CONFIG && ` in ${problem.file}`} at line {problem.line}
                  </strong>{' '}
                  {problem.message}
                </button>
              </li>
            ))}
          </ul>
        )}
        {newName && newName !== name && isTaken && !publish.isSuccess && !publish.conflict && (
          <Notice tone="warning">There is a published agent {newName} already.</Notice>
        )}
        {newName && name && newName !== name && (
          <Notice>With another name it is another agent. {name} stays as it is.</Notice>
        )}
        <ConflictNotice conflict={publish.conflict} />
        {errors.length === 0 && <ErrorNotice error={publish.error ?? check.error} />}
        <div className={styles.submit}>
          <span role="status">
            {isChecked &&
              (errors.length > 0
                ? `${formatCount(errors.length, 'error')} to fix`
                : 'Ready to publish')}
          </span>
          <Button
            variant="primary"
            isBusy={publishing.isPending || publish.isPending || publish.isSuccess}
            onClick={submit}
          >
            Publish
          </Button>
        </div>
      </div>
      {leaving.state === 'blocked' && (
        <Confirm
          title="Leave without publishing?"
          description="Your changes will be lost."
          action="Leave"
          change={{ isPending: false, error: null }}
          onClose={() => leaving.reset()}
          onConfirm={() => leaving.proceed()}
        />
      )}
    </div>
  );
}

/** The value as of the last pause in its changes. */
function usePaused<Value>(value: Value): Value {
  const [paused, setPaused] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return paused;
}
