const QUERY = '{ viewer { organization { agents { name } } } }';
const TIMEOUT_MS = 5000;

interface Answer {
  data: { viewer: { organization: { agents: { name: string }[] } } };
}

export async function fetchAgentNames(url: string, token: string): Promise<string[]> {
  const response = await fetch(url.replace(/(\/graphql)?\/*$/, '/graphql'), {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query: QUERY }),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const { data } = (await response.json()) as Answer;
  return data.viewer.organization.agents.map(({ name }) => name);
}
