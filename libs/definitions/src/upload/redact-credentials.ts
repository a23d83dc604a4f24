import type { ToolDefinition } from '@holdpoint/core';
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  parseDocument,
  visit as walk,
  type Alias,
  type Document,
  type Node,
  type Scalar,
} from 'yaml';
import { DATA_FILE } from '../folder/folder-index';
import type { Problem } from '../problems';
import { createAllowance, parseIfReadable } from '../reading/parse-yaml';
import { CONFIG_FILE, type AgentUpload } from './uploaded-files';

const WITHHELD = '<withheld>';
const REFERENCE = /\$\{[^{}]*\}|\{\{[^{}]*\}\}/g;
const SCRIPT_OR_SKILL = /^(\.[/\\])?(agents[/\\][^/\\]+[/\\])*(demo\.\w+$|skills[/\\])/i;

/** What a value is, by the key above it. Under `tools` the keys are names, and mean nothing. */
type Kind = 'keys' | 'names' | 'schema' | 'credential' | 'url';

/** The keys in which each type of tool that can be uploaded may have a credential typed. */
const SENSITIVE_TOOL_KEYS: Record<ToolDefinition['type'], Record<string, Kind>> = {
  http: { url: 'url', headers: 'credential' },
  mcp: { url: 'url', headers: 'credential' },
  function: {},
  agent: {},
  human: {},
};

const KINDS = new Map<unknown, Kind>([
  ['tools', 'names'],
  ['parameters', 'schema'],
  ['output', 'schema'],
  ['api_key', 'credential'],
  ['base_url', 'url'],
  ...Object.values(SENSITIVE_TOOL_KEYS).flatMap((keys) => Object.entries(keys)),
]);

/** An upload as it may be shown again: every line as typed, but for the credentials typed into it. */
export function redactCredentials({ source, files }: AgentUpload): AgentUpload {
  const allowance = createAllowance();
  const others = Object.entries(files).map(([path, text]) => {
    if (!canContainCredentials(path)) return [path, text] as const;
    // The loader has held an ignored file to no limit, and in a broken one a key could be anywhere.
    return [path, parseIfReadable(text, allowance) ? redactFile(text) : WITHHELD] as const;
  });
  return { source: redactFile(source), files: Object.fromEntries(others) };
}

/** Publishing the mark itself would replace a working credential with it. */
export function findRedactedValues({ source, files }: AgentUpload): Problem[] {
  const message = `replace ${WITHHELD} with the value, or with a secret such as \${NAME}`;
  return [[CONFIG_FILE, source] as const, ...Object.entries(files)]
    .filter(([file, text]) => canContainCredentials(file) && text.includes(WITHHELD))
    .flatMap(([file, text]) =>
      text
        .split('\n')
        .flatMap((line, at) => (line.includes(WITHHELD) ? { file, line: at + 1, message } : [])),
    )
    .slice(0, 100);
}

/** Also a file that the loader ignores: a misplaced one has the same keys typed into it. */
function canContainCredentials(path: string): boolean {
  return DATA_FILE.test(path) && !SCRIPT_OR_SKILL.test(path);
}

function redactFile(text: string): string {
  const edits = [...collectReplacements(text)].sort(([a], [b]) => startOf(a) - startOf(b));
  let shown = '';
  let position = 0;
  for (const [scalar, value] of edits) {
    const typed = text.slice(startOf(scalar), scalar.range?.[1]).trimEnd();
    shown += text.slice(position, startOf(scalar)) + JSON.stringify(value);
    position = startOf(scalar) + typed.length;
  }
  return shown + text.slice(position);
}

function startOf({ range }: Scalar): number {
  return range?.[0] ?? 0;
}

function collectReplacements(text: string): Map<Scalar, string> {
  const document = parseDocument(text, { uniqueKeys: false });
  const targets = collectAliasTargets(document);
  const replacements = new Map<Scalar, string>();
  const followed = new Set<string>();

  function visit(node: unknown, kind: Kind): void {
    if (kind === 'schema') return;
    if (isAlias(node)) {
      const use = `${kind} ${node.range?.[0]}`;
      if (followed.has(use)) return;
      followed.add(use);
      visit(targets.get(node), kind);
    } else if (isSeq(node)) {
      for (const item of node.items) visit(item, kind);
    } else if (isMap(node)) {
      for (const { key, value } of node.items) {
        const name = isAlias(key) ? targets.get(key) : key;
        visit(value, getChildKind(kind, isScalar(name) ? name.source : undefined));
      }
    } else if (isScalar(node) && (kind === 'credential' || kind === 'url')) {
      const typed = node.source ?? '';
      const shown = kind === 'url' ? redactUrl(typed) : redactValue(typed);
      if (shown !== typed && replacements.get(node) !== WITHHELD) replacements.set(node, shown);
    }
  }

  visit(document.contents, 'keys');
  return replacements;
}

/** In one pass: `Alias.resolve` walks the whole document for each alias. */
function collectAliasTargets(document: Document): Map<Alias, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  walk(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

function getChildKind(kind: Kind, key: string | undefined): Kind {
  if (kind === 'credential' || key === '<<') return kind;
  return kind === 'names' ? 'keys' : (KINDS.get(key) ?? 'keys');
}

function redactValue(typed: string): string {
  return /^(bearer|basic|token)?$/i.test(typed.replace(REFERENCE, '').trim()) ? typed : WITHHELD;
}

function redactUrl(typed: string): string {
  const [address = '', ...query] = typed.split('?');
  const open = address.replace(/^([^/]*\/\/)([^/]*)@/, (_, scheme: string, user: string) => {
    return `${scheme}${user.split(':').map(redactValue).join(':')}@`;
  });
  if (query.length === 0) return open;
  const pairs = query.join('?').split('&');
  const shown = pairs.map((pair) => {
    const valueAt = pair.indexOf('=') + 1;
    return pair.slice(0, valueAt) + redactValue(pair.slice(valueAt));
  });
  return `${open}?${shown.join('&')}`;
}
