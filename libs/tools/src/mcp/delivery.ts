import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';

/** The longest message that is read from a server. */
export const MESSAGE_BYTES = 16 * 1024 * 1024;

/** One sending of one call. The transport notes here how far it got. */
export interface Delivery {
  headers: Record<string, string>;
  /** Aborted when the call is over, or at the tool's time-out. */
  signal: AbortSignal;
  /** Whether the request may have reached the server. */
  isSent: boolean;
  /** Whether the request carried a session's id. */
  hasSession?: boolean;
  /** The HTTP status with which the request was answered. */
  status?: number;
}

/** By a request's `params`, which the SDK's client hands to the transport as it got them. */
export const deliveries = new WeakMap<object, Delivery>();

export function deliveryOf(message: JSONRPCMessage): Delivery | undefined {
  return 'params' in message && message.params ? deliveries.get(message.params) : undefined;
}
