import type { ToolDefinition } from '@holdpoint/core';
import { resolve } from 'node:path';
import { toolLeaks } from '../leaks-to-tenant';
import { placeIn, type Source } from '../loading';
import { guardsMisplacedInTool } from '../misplaced-guards';
import { report, warn, type Place } from '../problems';
import { undeclaredArguments } from '../undeclared-arguments';
import { screenUploadedTool } from '../upload/refused-code';
import type { Assembly } from './assembly';
import { modulePath } from './module-path';

/** Checks a tool that is not an agent for what its schema cannot see, and finds its module. */
export function plainTool(
  tool: ToolDefinition,
  source: Source,
  assembly: Assembly,
): ToolDefinition {
  report(assembly, guardsMisplacedInTool(source));
  for (const { keys, name } of undeclaredArguments(tool)) {
    const message = `tool "${tool.name}" uses {{args.${name}}}, which its parameters do not declare`;
    warn(assembly, placeIn(source, ...keys), message);
  }
  if (assembly.upload) {
    report(assembly, screenUploadedTool(tool, source));
    return tool;
  }
  report(assembly, toolLeaks(tool, source));
  if (tool.type === 'mcp' && tool.server.transport === 'stdio') {
    checkCommand(tool.server.command, placeIn(source, 'command'), assembly);
  }
  if (tool.type !== 'function') return tool;
  if (tool.module !== undefined) {
    const label = `the module of tool "${tool.name}"`;
    return { ...tool, module: modulePath(tool.module, placeIn(source, 'module'), label, assembly) };
  }
  const message = `tool "${tool.name}" is a Python callable, which cannot run here. Runs are suspended as for a missing tool`;
  warn(assembly, placeIn(source, 'callable'), message);
  return tool;
}

/** No shell splits a command, but a program's own path may have a space. */
function checkCommand(command: string, place: Place, assembly: Assembly): void {
  if (!/\s/.test(command.replace(/\$\{.*?\}/g, ''))) return;
  if (assembly.files.kind(resolve(assembly.folder, command)) === 'file') return;
  warn(assembly, place, '"command" is only the program. List its arguments in "args"');
}
