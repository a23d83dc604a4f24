import { z } from 'zod';
import { ChatHistory, ChatRequest } from '../chat/chat-shapes';
import { Agent, Item, Receipt, RunnerStatus, Session, Snapshot } from './answers';
import { listShape } from './lists';
import {
  ItemsQuery,
  ListQuery,
  NewSession,
  Resolution,
  SessionChange,
  SessionInput,
  SessionsQuery,
  StreamQuery,
} from './requests';

export interface Operation {
  method: 'get' | 'post' | 'patch';
  path: string;
  summary: string;
  header?: 'Idempotency-Key' | 'Last-Event-ID';
  query?: z.ZodObject;
  body?: z.ZodType | 'file';
  status?: number;
  answer: z.ZodType | 'stream' | 'file';
  /** When the answer is 204 instead. */
  noContent?: string;
  isPublic?: true;
}

/** Every route under /v1. A test compares this with what the server has. */
export const OPERATIONS: Record<string, Operation> = {
  describeApi: {
    method: 'get',
    path: '/v1/openapi.json',
    summary: 'This document',
    answer: z.looseObject({}),
    isPublic: true,
  },
  listAgents: {
    method: 'get',
    path: '/v1/agents',
    summary: 'The agents that you can talk to, by name',
    query: ListQuery,
    answer: listShape(Agent),
  },
  postChat: {
    method: 'post',
    path: '/v1/agents/{name}/chat',
    summary: "Send a message or approval responses, and read the AI SDK's UI message stream",
    body: ChatRequest,
    answer: 'stream',
  },
  getChat: {
    method: 'get',
    path: '/v1/agents/{name}/chat/{id}',
    summary: "A chat's messages, as the AI SDK's UI messages",
    answer: ChatHistory,
  },
  resumeChat: {
    method: 'get',
    path: '/v1/agents/{name}/chat/{id}/stream',
    summary: 'The answer in progress, from its start',
    answer: 'stream',
    noContent: 'No answer is in progress',
  },
  createSession: {
    method: 'post',
    path: '/v1/sessions',
    summary: 'Begin a session',
    header: 'Idempotency-Key',
    body: NewSession,
    status: 201,
    answer: Snapshot,
  },
  listSessions: {
    method: 'get',
    path: '/v1/sessions',
    summary: 'The sessions that you may see',
    query: SessionsQuery,
    answer: listShape(Session),
  },
  getSession: {
    method: 'get',
    path: '/v1/sessions/{id}',
    summary: 'A session with its items and what it waits for',
    answer: Snapshot,
  },
  updateSession: {
    method: 'patch',
    path: '/v1/sessions/{id}',
    summary: 'Set the title or the runner id',
    body: SessionChange,
    answer: Snapshot,
  },
  listItems: {
    method: 'get',
    path: '/v1/sessions/{id}/items',
    summary: "A session's messages, calls and outputs",
    query: ItemsQuery,
    answer: listShape(Item.loose()),
  },
  postEvent: {
    method: 'post',
    path: '/v1/sessions/{id}/events',
    summary: 'Send a message, or cancel the turn in progress',
    header: 'Idempotency-Key',
    body: SessionInput,
    status: 202,
    answer: Receipt,
  },
  streamSession: {
    method: 'get',
    path: '/v1/sessions/{id}/stream',
    summary: 'The turn in progress from its start, and every later turn',
    header: 'Last-Event-ID',
    query: StreamQuery,
    answer: 'stream',
  },
  resolveElicitation: {
    method: 'post',
    path: '/v1/sessions/{id}/elicitations/{eid}/resolve',
    summary: 'Decide one hold',
    body: Resolution,
    status: 202,
    answer: Receipt,
  },
  getRunnerStatus: {
    method: 'get',
    path: '/v1/runners/{id}/status',
    summary: 'Whether any worker is alive',
    answer: RunnerStatus,
  },
  uploadFile: {
    method: 'post',
    path: '/v1/files',
    summary: "Store an image, a PDF or a text, for a run's fileIds",
    body: 'file',
    status: 201,
    answer: z.object({
      id: z.string(),
      sha256: z.string(),
      name: z.string(),
      media_type: z.string(),
      size: z.int(),
    }),
  },
  downloadFile: {
    method: 'get',
    path: '/v1/files/{id}',
    summary: 'A file that you uploaded, or one of a run that you may see',
    answer: 'file',
  },
  streamRunEvents: {
    method: 'get',
    path: '/v1/runs/{id}/events',
    summary: "A run's own events, until it has finished",
    header: 'Last-Event-ID',
    query: z.object({ after: z.int().min(0).optional().describe("An event's sequence number.") }),
    answer: 'stream',
  },
};
