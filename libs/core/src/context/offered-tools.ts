import type { CallableTool, ParsedArguments, Tool } from '../agent/tool';
import { isJsonObject, type Json } from '../json';
import type { RunState } from '../state/run-state';
import type { Agent } from '../state/turn';
import MiniSearch from 'minisearch';

export const SEARCH_TOOL = 'search_tools';
const SEARCH_RESULTS = 8;
/** Of the user's message, as much as is matched against the tools. */
const QUERY_CHARACTERS = 2000;

const indexes = new WeakMap<Tool[], MiniSearch<Tool>>();

/** Every tool that a call may name, whether or not it was offered. */
export function listCallableTools({ tools, maxTools }: Agent): Tool[] {
  const all = tools();
  return all.length > maxTools ? [...all, searchTool(all)] : all;
}

/**
 * With too many tools: those that best match the input, the search tool, and then whatever it has
 * found. Found tools go last, so that the start of the request stays the same.
 */
export function listOfferedTools({ tools, maxTools }: Agent, state: RunState): Tool[] {
  const all = tools();
  if (all.length <= maxTools) return all;
  const ranked = new Set([...search(all, state.start.message), ...all]);
  const chosen = new Set([...ranked].slice(0, maxTools));
  const found = [...state.calls.values()]
    .flatMap(({ request, phase }) =>
      request.name === SEARCH_TOOL && phase.kind === 'succeeded' ? listToolNames(phase.result) : [],
    )
    .flatMap((name) => all.find((tool) => tool.name === name) ?? []);
  return [...new Set([...all.filter((tool) => chosen.has(tool)), searchTool(all), ...found])];
}

function search(tools: Tool[], query: string): Tool[] {
  let index = indexes.get(tools);
  if (!index) {
    index = new MiniSearch<Tool>({
      idField: 'name',
      fields: ['name', 'description'],
      tokenize: (text) => text.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u),
      searchOptions: { boost: { name: 3 }, prefix: (term) => term.length > 3, fuzzy: 0.2 },
    });
    index.addAll(tools);
    indexes.set(tools, index);
  }
  return index
    .search(query.slice(0, QUERY_CHARACTERS))
    .flatMap(({ id }) => tools.find(({ name }) => name === id) ?? []);
}

function searchTool(tools: Tool[]): CallableTool {
  return {
    kind: 'callable',
    name: SEARCH_TOOL,
    description: 'Finds more tools by what they do. The tools that it finds can then be called.',
    parameters: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
    effect: 'read',
    onDoubt: 'report',
    parse: parseQuery,
    call: ({ query }) => {
      const result = search(tools, query as string)
        .slice(0, SEARCH_RESULTS)
        .map(({ name, description }) => ({ name, description }));
      return Promise.resolve({ outcome: { kind: 'succeeded', result } });
    },
  };
}

function parseQuery(text: string): ParsedArguments {
  try {
    const { query } = JSON.parse(text) as { query?: unknown };
    if (typeof query === 'string') return { kind: 'valid', arguments: { query } };
  } catch {
    // Answered below, like any other wrong shape.
  }
  const message = 'The arguments must be {"query": text}.';
  return { kind: 'invalid', error: { code: 'invalid_arguments', message } };
}

function listToolNames(result: Json): Json[] {
  return Array.isArray(result) ? result.filter(isJsonObject).map(({ name = null }) => name) : [];
}
