import type { Tool } from '../agent/tool';
import type { Call } from '../journal/progress';
import { toCanonicalJson } from '../json';
import { isSettled } from '../state/run-state';
import { toFingerprints } from './fingerprints';

/** A step is planned many times over, and parsing can be slow. */
const parsedRequests = new WeakMap<Call['request'], string | undefined>();

type Duplication = { kind: 'none' } | { kind: 'wait' } | { kind: 'merge'; into: Call };

/** Keeps the identical writes of one step from going out together. Give it the calls in their order. */
export class DuplicateCalls {
  private readonly firstByForm = new Map<string, Call>();
  private readonly unsettled = new Set<string>();

  /**
   * An exact duplicate takes the first call's outcome. One that differs by a null, or is alike only
   * since an edit, may mean something else, so it waits and then meets the gate as a later call.
   */
  match(call: Call, tool: Tool | undefined): Duplication {
    if (tool?.kind !== 'callable' || tool.effect === 'read' || tool.repeat) return { kind: 'none' };
    const first = this.findFirst(call, tool);
    const prints = toFingerprints(call);
    const followsUnsettled = prints.some((print) => this.unsettled.has(print));
    if (!isSettled(call)) for (const print of prints) this.unsettled.add(print);

    const { kind } = call.phase;
    if (first && kind === 'requested') {
      return isSettled(first) ? { kind: 'merge', into: first } : { kind: 'wait' };
    }
    const isUnsent = kind === 'requested' || kind === 'approved';
    return { kind: isUnsent && followsUnsettled ? 'wait' : 'none' };
  }

  private findFirst(call: Call, tool: Tool): Call | undefined {
    const prepared = call.editedFrom ?? call.arguments;
    const forms = [parseRequest(call, tool), prepared && toCanonicalJson(prepared)].flatMap(
      (form) => (form === undefined ? [] : `${tool.name} ${form}`),
    );
    const [first] = forms.flatMap((form) => this.firstByForm.get(form) ?? []);
    for (const form of forms) this.firstByForm.set(form, first ?? call);
    return first;
  }
}

function parseRequest({ request }: Call, tool: Tool): string | undefined {
  if (!parsedRequests.has(request)) {
    const parsed = tool.parse(request.arguments);
    parsedRequests.set(
      request,
      parsed.kind === 'valid' ? toCanonicalJson(parsed.arguments) : undefined,
    );
  }
  return parsedRequests.get(request);
}
