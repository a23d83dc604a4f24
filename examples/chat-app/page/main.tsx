import { DefaultChatTransport, generateId } from 'ai';
import { createRoot } from 'react-dom/client';
import { Chat } from './chat';

async function fetchJson(url: string, init: RequestInit) {
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function loadChat() {
  // The address keeps the chat's id, so a reload finds the chat again.
  const id = new URLSearchParams(location.search).get('chat') ?? generateId();
  history.replaceState(null, '', `?chat=${encodeURIComponent(id)}`);

  const { api, token } = await fetchJson('/session', { method: 'POST' });
  const headers = { authorization: `Bearer ${token}` };
  const { messages } = await fetchJson(`${api}/${encodeURIComponent(id)}`, { headers });
  return (
    <Chat id={id} messages={messages} transport={new DefaultChatTransport({ api, headers })} />
  );
}

const root = createRoot(document.getElementById('root')!);
loadChat().then(
  (chat) => root.render(chat),
  (error: Error) => root.render(<p role="alert">The chat could not be loaded. {error.message}</p>),
);
