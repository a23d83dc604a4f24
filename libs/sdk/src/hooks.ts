import type { HookInputs, HookName, JsonObject, RunIdentity } from '@holdpoint/core';

/** A hook gets arguments as they are recorded, in JSON. */
type Recorded<T> = T extends bigint | { toJSON: () => string }
  ? string
  : T extends object
    ? { [Key in keyof T]: Recorded<T[Key]> }
    : T;

/** Testing `toolName` narrows `args`. An MCP server's tools are named `<server>__<tool>`. */
type Call<Inputs> = {
  [Name in keyof Inputs & string]: unknown extends Inputs[Name]
    ? { toolName: Name | `${Name}__${string}`; args: JsonObject }
    : { toolName: Name; args: Recorded<Inputs[Name]> };
}[keyof Inputs & string];

type Hook<Input, Changes> =
  | ((input: Input & { run: RunIdentity }) => Changes | undefined | Promise<Changes | undefined>)
  | ((input: Input & { run: RunIdentity }) => void | Promise<void>);

type Plain<Name extends HookName, Changes = unknown> = Hook<HookInputs[Name], Changes>;

type RequestChanges = Partial<HookInputs['modifyInput']>;

export interface Hooks<Inputs = Record<string, unknown>> {
  modifyInput?: Plain<'modifyInput', RequestChanges>;
  prepareStep?: Plain<'prepareStep', RequestChanges & { tools?: (string | { name: string })[] }>;
  beforeToolCall?: Hook<Call<Inputs>, { args?: Call<Inputs>['args'] }>;
  afterToolCall?: Hook<
    Call<Inputs> & Pick<HookInputs['afterToolCall'], 'result'>,
    { result?: unknown }
  >;
  afterStep?: Plain<'afterStep'>;
  modifyOutput?: Plain<'modifyOutput', { text?: string; output?: unknown }>;
  onError?: Plain<'onError'>;
}
