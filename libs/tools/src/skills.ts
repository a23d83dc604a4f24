import type { AttemptOutcome, JsonObject, Skill, Tool } from '@holdpoint/core';
import { argumentParser } from './arguments/parser';
import { toFailedOutcome } from './report';

const SKILL_TOOL = 'read_skill';

export function buildSkillsAppendix(skills: Skill[]): string | undefined {
  if (skills.length === 0) return undefined;
  return [
    `You have these skills. Before a task that one of them covers, read it with ${SKILL_TOOL}.`,
    ...skills.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, ' ')}`),
  ].join('\n');
}

/** Skills are part of the agent's version, so reading one touches no file. */
export function createSkillTools(skills: Skill[]): Tool[] {
  if (skills.length === 0) return [];
  const parameters = {
    type: 'object',
    properties: {
      name: { type: 'string', enum: skills.map(({ name }) => name) },
      file: { type: 'string', description: "One of the skill's other files. Leave out at first." },
    },
    required: ['name'],
  };
  return [
    {
      kind: 'callable',
      name: SKILL_TOOL,
      description: "Reads a skill's instructions, or one of its files.",
      parameters,
      effect: 'read',
      onDoubt: 'report',
      parse: argumentParser(parameters),
      call: (args) => Promise.resolve({ outcome: read(skills, args) }),
    },
  ];
}

function read(skills: Skill[], { name, file }: JsonObject): AttemptOutcome {
  const skill = skills.find((each) => each.name === name);
  if (!skill) return toFailedOutcome('not_found', 'There is no such skill.');
  const files = new Map(Object.entries(skill.files));
  const listing = `The skill's other files: ${[...files.keys()].join(', ') || 'none'}.`;
  const path = typeof file === 'string' ? file.replace(/^\.\//, '') : '';
  if (path === '' || path === 'SKILL.md') {
    const result = files.size > 0 ? `${skill.body}\n\n${listing}` : skill.body;
    return { kind: 'succeeded', result };
  }
  const result = files.get(path);
  return result === undefined
    ? toFailedOutcome('not_found', `There is no file "${path}". ${listing}`)
    : { kind: 'succeeded', result };
}
