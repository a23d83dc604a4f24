import { z } from 'zod';
import { Refusal } from '../refusal';
import type { Usage } from './model';

/** A limit on one run and its children. */
export interface Budget {
  tokens?: number;
  usd?: number;
}

export const UNITS = ['tokens', 'usd'] as const;

const budgetSchema = z
  .strictObject({ tokens: z.int().positive().optional(), usd: z.number().positive().optional() })
  .refine(({ tokens, usd }) => tokens !== undefined || usd !== undefined);

export function parseBudget(value: unknown): Budget | undefined {
  if (value === undefined || value === null) return undefined;
  const { data } = budgetSchema.safeParse(value);
  if (data) return data;
  throw new Refusal('INVALID', 'budget must give "tokens", "usd" or both, as numbers above zero.');
}

/** The units in which nothing is left. */
export function listExhaustedUnits(budget: Budget, usage: Usage): string[] {
  return UNITS.filter((unit) => toSpentBudget(usage)[unit] >= (budget[unit] ?? Infinity));
}

export function intersectBudgets(a: Budget, b: Budget): Budget {
  return buildBudget((unit) => Math.min(a[unit] ?? Infinity, b[unit] ?? Infinity));
}

export function toSpentBudget({ inputTokens, outputTokens, costUsd = 0 }: Usage): Required<Budget> {
  return { tokens: inputTokens + outputTokens, usd: costUsd };
}

export function buildBudget(limitOf: (unit: keyof Budget) => number): Budget {
  const limits = UNITS.map((unit) => [unit, limitOf(unit)] as const);
  return Object.fromEntries(limits.filter(([, limit]) => Number.isFinite(limit)));
}
