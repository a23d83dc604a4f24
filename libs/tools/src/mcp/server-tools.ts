import {
  type AgentDefinition,
  type Effect,
  type JsonObject,
  matchesGlob,
  mayMatchToolOf,
  type McpToolDefinition,
  type Tool,
  type ToolDefinition,
} from '@holdpoint/core';
import { closest } from 'fastest-levenshtein';
import { argumentParser } from '../arguments/parser';
import { type MissingDependency, toMissingTool } from '../missing-dependency';
import type { McpConnections } from './connections';
import type { Endpoint } from './endpoint';
import { codeOf, describeFailure } from './failure';
import type { ListedTool } from './listing';
import { mcpCaller } from './mcp-tool';
import { namesOf, serverOf } from './tool-names';

/** One MCP server's tools, as one agent offers them. */
export class ServerTools {
  private listed?: ListedTool[];
  private offered: Tool[] = [];
  private unlisted: string[] = [];

  constructor(
    private readonly definition: McpToolDefinition,
    private readonly agent: Pick<AgentDefinition, 'organizationId' | 'tools' | 'rules'>,
    private readonly endpoint: Endpoint,
    private readonly connections: McpConnections,
  ) {}

  /** The same array until the list changes. While there is no connection, the last one seen. */
  tools(): Tool[] {
    const listed = this.connections.find(this.endpoint)?.tools;
    if (listed) this.adopt(listed);
    return this.offered;
  }

  /** Connects if need be, and says what the agent's file names that the server does not have. */
  async reach(): Promise<MissingDependency[]> {
    const { isLocal } = this.endpoint;
    try {
      const connection = await this.connections.connect(this.endpoint);
      this.adopt(connection.tools);
      if (this.unlisted.length > 0) {
        // Not every server announces a change.
        await connection.listAgain();
        this.adopt(connection.tools);
      }
      return this.unlisted.map((name) => toMissingTool(name, this.whyUnlisted(name), isLocal));
    } catch (error) {
      const isNotInstalled = codeOf(error) === 'ENOENT';
      return [
        toMissingTool(this.definition.name, describeFailure(error), isLocal || isNotInstalled),
      ];
    }
  }

  private whyUnlisted(name: string): string {
    const names = this.listed?.map((tool) => tool.name) ?? [];
    if (names.length === 0) return 'The server lists no tools.';
    const nearest = closest(name.slice(`${this.definition.name}__`.length), names);
    return `The server does not list it. The nearest name is "${nearest}".`;
  }

  private adopt(listed: ListedTool[]): void {
    if (listed === this.listed) return;
    const { allowed } = this.definition;
    this.listed = listed;
    this.offered = listed
      .filter(({ name }) => allowed?.includes(name) ?? true)
      .map((tool) => this.offer(tool));
    this.unlisted = this.namedButNotIn(listed);
  }

  private offer(listed: ListedTool): Tool {
    const { definition, endpoint, connections } = this;
    const parameters = parametersOf(listed);
    // A tenant's server could list a schema that stalls the worker, so it enforces its own.
    const enforced = this.agent.organizationId === undefined ? parameters : {};
    const { name, aliases } = namesOf(definition.name, listed.name, this.agent.tools);
    const isGuarded = this.patterns().some((pattern) => fitsAny(pattern, [name, ...aliases]));
    let parse: Tool['parse'] | undefined;
    return {
      kind: 'callable',
      name,
      aliases,
      description: listed.description ?? definition.description,
      parameters,
      effect: definition.effect ?? effectOf(listed, isGuarded),
      onDoubt: definition.onDoubt,
      repeat: definition.repeat,
      // Compiled at the first call, because a server may list hundreds that are never called.
      parse: (text) => (parse ??= parserFor(enforced))(text),
      call: mcpCaller(listed.name, definition.timeoutMs, endpoint, connections),
    };
  }

  /** A rule that names no tool would leave the tool that was meant unguarded. */
  private namedButNotIn(listed: ListedTool[]): string[] {
    const { name: server, allowed = [] } = this.definition;
    const known = listed.flatMap((tool) => {
      const { name, aliases } = namesOf(server, tool.name, this.agent.tools);
      return [name, ...aliases];
    });
    const unlisted = allowed
      .map((tool) => `${server}__${tool}`)
      .filter((name) => !known.includes(name));
    const idle = this.patterns().filter(
      (pattern) => this.isAboutOwnTools(pattern) && !fitsAny(pattern, known),
    );
    return [...new Set([...unlisted, ...idle])];
  }

  /** Whether it picks out some tools of this server, and can fit no other tool of the agent. */
  private isAboutOwnTools(pattern: string): boolean {
    const { name: server } = this.definition;
    const { tools } = this.agent;
    if (serverOf(pattern, tools) !== server || pattern === `${server}__*`) return false;
    const mayFit = ({ type, name }: ToolDefinition) =>
      type === 'mcp'
        ? name !== server && mayMatchToolOf(pattern, name)
        : matchesGlob(pattern, name);
    return !pattern.includes('*') || !tools.some(mayFit);
  }

  private patterns(): string[] {
    return this.agent.rules.flatMap((rule) => rule.tools);
  }
}

function fitsAny(pattern: string, names: string[]): boolean {
  return names.some((name) => matchesGlob(pattern, name));
}

/** If a rule guards the tool, the server's own hint is not enough to retry a write unasked. */
function effectOf({ annotations }: ListedTool, isGuarded: boolean): Effect {
  if (annotations?.readOnlyHint) return 'read';
  return annotations?.idempotentHint && !isGuarded ? 'idempotent' : 'write';
}

/** Providers insist on an object with `properties`, and some refuse `$schema`. */
function parametersOf({ inputSchema }: ListedTool): JsonObject {
  const keywords = Object.entries(inputSchema ?? {}).filter(([key]) => key !== '$schema');
  return { properties: {}, ...Object.fromEntries(keywords), type: 'object' };
}

/** A schema that does not compile is left to the server to enforce. */
function parserFor(parameters: JsonObject): Tool['parse'] {
  try {
    return argumentParser(parameters);
  } catch {
    return argumentParser({});
  }
}
