import { post } from '../post';
import { PROMPT, TOOL_PARAMETERS, TOOLS } from '../world/task';

export interface ToolCall {
  id: string;
  function: { name: string; arguments: string };
}

export interface Message {
  role: string;
  content: string;
  tool_call_id?: string;
  tool_calls?: ToolCall[];
}

const tools = Object.entries(TOOLS).map(([name, description]) => ({
  type: 'function',
  function: { name, description, parameters: TOOL_PARAMETERS },
}));

export const needsApproval = (call: ToolCall) => call.function.name === 'refund';

/** The model client of every system but Holdpoint. It checks nothing and tries once. */
export async function askModel(worldUrl: string, history: Message[]): Promise<Message> {
  const messages = [{ role: 'system', content: PROMPT }, ...history];
  const request = JSON.stringify({ model: 'bench', stream: true, messages, tools });
  const answer: Message = { role: 'assistant', content: '' };
  for (const event of (await post(`${worldUrl}/v1/chat/completions`, request)).split('\n\n')) {
    if (!event.startsWith('data: {')) continue;
    const delta = JSON.parse(event.slice('data: '.length)).choices[0]?.delta ?? {};
    answer.content += delta.content ?? '';
    const call = answer.tool_calls?.[0];
    if (!call) answer.tool_calls = delta.tool_calls;
    else call.function.arguments += delta.tool_calls?.[0].function.arguments ?? '';
  }
  return answer;
}

export async function callTool(worldUrl: string, call: ToolCall): Promise<Message> {
  const content = await post(`${worldUrl}/tools/${call.function.name}`, call.function.arguments);
  return { role: 'tool', tool_call_id: call.id, content };
}
