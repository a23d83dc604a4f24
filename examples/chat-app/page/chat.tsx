import { Chat as ChatState, useChat } from '@ai-sdk/react';
import {
  type ChatAddToolApproveResponseFunction,
  type ChatInit,
  type DynamicToolUIPart,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  type ToolUIPart,
  type UIMessage,
} from 'ai';
import { useState } from 'react';

/** Nothing here knows of Holdpoint. */
export function Chat(init: Pick<ChatInit<UIMessage>, 'id' | 'messages' | 'transport'>) {
  // Given only a transport, useChat would add a resumed answer to the parts that it already has.
  const [chat] = useState(
    () =>
      new ChatState({
        ...init,
        sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
      }),
  );
  const { messages, sendMessage, addToolApprovalResponse, resumeStream, status, error } = useChat({
    chat,
    resume: true,
  });
  const [text, setText] = useState('');
  const isHeld = messages
    .at(-1)
    ?.parts.some((part) => isToolUIPart(part) && part.state === 'approval-requested');
  const isBusy = status === 'submitted' || status === 'streaming' || isHeld;

  return (
    <>
      <header>
        <h1>Shop support</h1>
        <a href="/">New chat</a>
      </header>
      <div role="log">
        {messages.length === 0 && <p>Try "Refund order A-1001".</p>}
        {messages.map(({ id, role, parts }) => (
          <article key={id} className={role}>
            {parts.map((part, index) => {
              if (part.type === 'text') return <p key={index}>{part.text}</p>;
              if (part.type === 'reasoning') return <small key={index}>{part.text}</small>;
              return (
                isToolUIPart(part) && (
                  <Call key={index} part={part} respond={addToolApprovalResponse} />
                )
              );
            })}
          </article>
        ))}
      </div>
      {error && (
        <p role="alert">
          {error.message} <button onClick={() => void resumeStream()}>Reconnect</button>
        </p>
      )}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void sendMessage({ text });
          setText('');
        }}
      >
        <input
          aria-label="Message"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button disabled={isBusy || text.trim() === ''}>Send</button>
      </form>
    </>
  );
}

const STATES = {
  'input-streaming': 'Preparing',
  'input-available': 'In progress',
  'approval-requested': 'Needs your approval',
  'approval-responded': 'Sending your decision',
  'output-available': 'Done',
  'output-error': 'Failed',
  'output-denied': 'Denied',
};

interface CallProps {
  part: ToolUIPart | DynamicToolUIPart;
  respond: ChatAddToolApproveResponseFunction;
}

function Call({ part, respond }: CallProps) {
  return (
    <div role="group" aria-label={getToolName(part)} className={`call ${part.state}`}>
      <header>
        <strong>{getToolName(part)}</strong> {STATES[part.state]}
      </header>
      <code>{JSON.stringify(part.input)}</code>
      {part.state === 'approval-requested' && (
        <footer>
          <button onClick={() => respond({ id: part.approval.id, approved: true })}>Approve</button>
          <button onClick={() => respond({ id: part.approval.id, approved: false })}>Deny</button>
        </footer>
      )}
    </div>
  );
}
