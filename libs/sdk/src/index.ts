export { OutcomeUnknownError, ToolError } from '@holdpoint/core';
export { defineAgent, type AgentConfig, type DefinedAgent, type Hooks } from './define-agent';
export type { Rule } from './settings';
export type { CodeTool, ToolOptions } from './tools';
