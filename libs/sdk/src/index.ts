export { OutcomeUnknownError, ToolError } from '@holdpoint/core';
export { defineAgent, type AgentConfig, type DefinedAgent } from './define-agent';
export type { Hooks } from './hooks';
export type { Rule } from './settings';
export type { CodeTool, ToolOptions } from './tools';
