import type { Tool } from '../agent/tool';
import { canonicalJson } from '../json';
import type { Call } from '../state/run-state';

/** A step is planned many times over, and parsing can be slow. */
const parsedRequests = new WeakMap<Call['request'], string | undefined>();

/** Finds the identical writes of one step. Give it the step's calls in their order. */
export class Twins {
  private readonly firstByForm = new Map<string, Call>();

  /** The first call of the step that is identical to this one, unless this one is the first. */
  findFirst(call: Call, tool: Tool | undefined): Call | undefined {
    if (tool?.kind !== 'callable' || tool.effect === 'read' || tool.repeat) return undefined;
    const prepared = call.editedFrom ?? call.arguments;
    const forms = [parseRequest(call, tool), prepared && canonicalJson(prepared)].flatMap((form) =>
      form === undefined ? [] : `${tool.name} ${form}`,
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
      parsed.kind === 'valid' ? canonicalJson(parsed.arguments) : undefined,
    );
  }
  return parsedRequests.get(request);
}
