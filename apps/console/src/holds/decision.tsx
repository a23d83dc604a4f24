import {
  type ReactNode,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  useEffect,
  useLayoutEffect,
} from 'react';
import { flushSync } from 'react-dom';
import { useViewer } from '../shell/viewer';
import { Button, Key } from '../ui/button';
import { Field, Input, Textarea } from '../ui/form';
import { ErrorNotice, Notice } from '../ui/states';
import { Visible } from '../ui/visible';
import { type Choice, type Confirmation, listChoices } from './choices';
import { describeAwaitedApprovers } from './describe-hold';
import { EditForm } from './edit-form';
import type { HeldRun, OpenHold } from './hold';
import styles from './hold-card.module.css';
import { useShortcuts } from './use-shortcuts';
import { useVote, type Voting } from './use-vote';
import { VoteForm } from './vote-form';

interface DecisionProps {
  run: HeldRun;
  hold: OpenHold;
  outcome: ReactNode;
  hasShortcuts: boolean;
}

/** Less than anybody needs to read a card, and more than a press that is already on its way. */
const SETTLING_MS = 400;

export function Decision({ run, hold, outcome, hasShortcuts }: DecisionProps) {
  const { isSettling, ref, ...guards } = useDeliberatePresses();
  // The pressed button is about to go, and would take the focus with it.
  const voting = useVote(run.id, hold.toolCallId, () =>
    ref.current?.focus({ preventScroll: true }),
  );
  return (
    <footer ref={ref} className={styles.decision} tabIndex={-1} {...guards}>
      {outcome ?? (
        <>
          {hold.tooFewApprovers && (
            <Notice tone="warning">
              Too few members can approve this. An admin can add people to its group, or cancel the
              run.
            </Notice>
          )}
          {hold.viewerActions.length > 0 ? (
            <Choices
              hold={hold}
              voting={voting}
              isSettling={isSettling}
              hasShortcuts={hasShortcuts}
            />
          ) : (
            <Awaited run={run} hold={hold} />
          )}
        </>
      )}
    </footer>
  );
}

function Awaited({ run, hold }: Pick<DecisionProps, 'run' | 'hold'>) {
  const { user } = useViewer();
  const hasVoted = hold.approvedBy.some(({ id }) => id === user.id);
  return (
    <Notice tone={hasVoted ? 'success' : 'neutral'}>
      {hasVoted
        ? 'Your approval is counted. It still waits for '
        : 'You cannot decide this. It waits for '}
      <Visible>{describeAwaitedApprovers(hold, run.startedBy.email)}</Visible>.
    </Notice>
  );
}

interface ChoicesProps extends Pick<DecisionProps, 'hold' | 'hasShortcuts'> {
  voting: Voting;
  isSettling: boolean;
}

function Choices({ hold, voting, isSettling, hasShortcuts }: ChoicesProps) {
  const buttons = useRef(new Map<string, HTMLElement | null>());
  const [chosen, setChosen] = useState<Choice>();
  const choices = listChoices(hold);
  const focus = ({ key }: Choice) => buttons.current.get(key)?.focus();

  function open(choice: Choice) {
    voting.forgetRefusal();
    setChosen(choice);
  }

  function close() {
    voting.forgetRefusal();
    flushSync(() => setChosen(undefined));
    if (chosen) focus(chosen);
  }

  // No single letter decides anything: the one for approving only leads to its button.
  const shortcuts = choices.map(
    (choice) => [choice.key, () => (choice.kind === 'vote' ? focus : open)(choice)] as const,
  );
  useShortcuts(hasShortcuts && !chosen ? Object.fromEntries(shortcuts) : {});

  if (chosen?.kind === 'edit') return <EditForm hold={hold} voting={voting} onClose={close} />;
  if (chosen?.kind === 'confirm')
    return <ConfirmForm choice={chosen} voting={voting} onClose={close} />;
  return (
    <>
      <div className={styles.buttons} data-settling={isSettling || undefined}>
        {choices.map((choice) => (
          <Button
            key={choice.key}
            ref={(button) => void buttons.current.set(choice.key, button)}
            variant={choice.variant}
            isBusy={voting.isBusy || isSettling}
            aria-keyshortcuts={hasShortcuts ? choice.key : undefined}
            onClick={() => (choice.kind === 'vote' ? voting.cast(choice.vote) : open(choice))}
          >
            {choice.label}
            {hasShortcuts && (
              <Key>{choice.key.toUpperCase() + (choice.kind === 'vote' ? ' ↵' : '')}</Key>
            )}
          </Button>
        ))}
      </div>
      <ErrorNotice error={voting.refusal} />
    </>
  );
}

interface ConfirmFormProps {
  choice: Choice & Confirmation;
  voting: Voting;
  onClose: () => void;
}

function ConfirmForm({ choice, ...form }: ConfirmFormProps) {
  const { consequence, field, action, variant } = choice;
  const [text, setText] = useState('');
  const Control = field?.isLong ? Textarea : Input;
  const vote = field?.isRequired && !text.trim() ? undefined : choice.vote(text.trim());
  return (
    <VoteForm action={action} variant={variant} vote={vote} {...form}>
      {field ? (
        <Field
          label={field.isRequired ? field.label : `${field.label} (optional)`}
          hint={consequence}
        >
          <Control
            value={text}
            autoComplete="off"
            onChange={({ target }) => setText(target.value)}
          />
        </Field>
      ) : (
        <p role="status">{consequence}</p>
      )}
    </VoteForm>
  );
}

/**
 * Keeps a press that was meant for something else from deciding a hold: the second half of a double
 * click, a key that is held down, or a click on buttons that have only just come to this place.
 */
function useDeliberatePresses() {
  const ref = useRef<HTMLElement>(null);
  const [top, setTop] = useState<number>();
  const [settledTop, setSettledTop] = useState<number | null>(null);

  // eslint-disable-next-line react-hooks/exhaustive-deps -- any render can move it, and an equal value renders nothing
  useLayoutEffect(() => setTop(ref.current?.offsetTop));
  useEffect(() => {
    const timer = setTimeout(() => setSettledTop(top ?? null), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [top]);

  return { ref, isSettling: top !== settledTop, onClickCapture, onKeyDownCapture };
}

function onClickCapture(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

function onKeyDownCapture(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement)) {
    event.preventDefault();
  }
}
