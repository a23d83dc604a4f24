export interface Place {
  file: string;
  line: number;
}

/** Its message never quotes a value from the file, since any of them may be a secret. */
export interface Problem extends Place {
  message: string;
}

export interface Problems {
  errors: Problem[];
  warnings: Problem[];
}

/** A path stands for the file or folder as a whole. */
export function toProblem(place: Place | string, message: string): Problem {
  return typeof place === 'string' ? { file: place, line: 1, message } : { ...place, message };
}

export function refuse({ errors }: Problems, place: Place | string, message: string): void {
  errors.push(toProblem(place, message));
}

export function warn({ warnings }: Problems, place: Place | string, message: string): void {
  warnings.push(toProblem(place, message));
}

/** One by one, since a file can have more errors than a call can have arguments. */
export function report({ errors }: Problems, found: Problem[]): void {
  for (const error of found) errors.push(error);
}

export function formatProblem({ file, line, message }: Problem): string {
  return `${file}:${line}: ${message}`.replace(/\p{Cc}/gu, '\uFFFD');
}

/** Thrown where a file cannot be read any further. */
export class UnreadableFileError extends Error {
  constructor(
    message: string,
    readonly line = 1,
  ) {
    super(message);
  }
}

/** Runs `read`, and turns an `UnreadableFileError` into an error on that file. */
export function readOrReport<T>(problems: Problems, file: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UnreadableFileError)) throw error;
    problems.errors.push({ file, line: error.line, message: error.message });
    return undefined;
  }
}
