import type { Operation } from './operations';

export interface Agent {
  id: string;
  name: string;
  version: string;
  description: string | null;
  toolNames: string[];
  /** False for one of the operator's agents. */
  isPublished: boolean;
  /** Owners and admins also see those of the organization's agents that they cannot start. */
  viewerCanStart: boolean;
}

export interface VersionedWrite {
  /** The `version` that was read, or `none` to only create. Any other by now is a `CONFLICT`. */
  expectedVersion?: string;
}

export interface AgentUpload extends VersionedWrite {
  /** The agent file, in YAML or JSON. */
  source: string;
  /** The text of the other files in its folder, by relative path. */
  files?: Record<string, string>;
}

export interface PublishedAgent {
  agent: Agent;
  /** Null if the name was new. */
  replacedVersion: string | null;
  warnings: string[];
}

export interface SecretKey {
  scope: 'ORGANIZATION' | 'USER';
  name: string;
}

export interface NewSecret extends SecretKey, VersionedWrite {
  value: string;
  /** Where the organization's agents may send it. */
  hosts?: string[];
}

export interface Secret extends SecretKey {
  hosts: string[];
  updatedAt: string;
  version: string;
}

export type Change<Input, Payload> = Operation<
  { input: Input & { organizationId: string } },
  { payload: Payload }
>;

const AGENT_FIELDS = 'id name version description toolNames isPublished viewerCanStart';

type Listing<Item> = Operation<object, { viewer: { organization: { items: Item[] } } }>;

function listing<Item>(selection: string): Listing<Item> {
  return { document: `query { viewer { organization { items: ${selection} } } }` };
}

function change<Input, Payload = { name: string }>(
  field: string,
  inputType: string,
  fields = 'name',
): Change<Input, Payload> {
  return {
    document: `mutation ($input: ${inputType}!) { payload: ${field}(input: $input) { ${fields} } }`,
  };
}

export const LIST_AGENTS = listing<Agent>(`agents { ${AGENT_FIELDS} }`);
export const PUBLISH_AGENT = change<AgentUpload, PublishedAgent>(
  'publishAgent',
  'PublishAgentInput',
  `agent { ${AGENT_FIELDS} } replacedVersion warnings`,
);
export const DELETE_AGENT = change<{ name: string } & VersionedWrite>(
  'deleteAgent',
  'DeleteAgentInput',
);

export const LIST_SECRETS = listing<Secret>('secrets { scope name hosts updatedAt version }');
export const SET_SECRET = change<NewSecret>('setSecret', 'SetSecretInput');
export const DELETE_SECRET = change<SecretKey & VersionedWrite>(
  'deleteSecret',
  'DeleteSecretInput',
);
