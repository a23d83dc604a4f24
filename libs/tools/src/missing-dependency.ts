import { describeError } from './result';

/** One thing that an agent needs and does not have. */
export interface MissingDependency {
  kind: 'tool' | 'secret';
  name: string;
  /** Whether it belongs to this host, so that another worker may have it. */
  isLocal: boolean;
  /** For the log. */
  cause?: string;
}

export function toMissingTool(name: string, error: unknown, isLocal: boolean): MissingDependency {
  return { kind: 'tool', name, isLocal, cause: describeError(error) };
}
