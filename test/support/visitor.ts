/** What a browser does for the console, without the browser: it keeps cookies and names its page. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  constructor(readonly url: string) {}

  get cookie(): string {
    return [...this.cookies].map(([name, value]) => `${name}=${value}`).join('; ');
  }

  async send(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { cookie: this.cookie, ...(init.headers as Record<string, string>) };
    const response = await fetch(new URL(path, this.url), { ...init, headers, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  /** Where a GET is sent on to. It does not go there. */
  async redirectOf(path: string): Promise<URL> {
    const response = await this.send(path);
    const location = response.headers.get('location');
    if (!location) throw new Error(`No redirect: ${response.status} ${await response.text()}`);
    return new URL(location, this.url);
  }

  async post(path: string, body: object = {}, page: object = { origin: this.url }) {
    const response = await this.send(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...page },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text && JSON.parse(text) };
  }

  async graphql(query: string, variables?: object) {
    return (await this.post('/graphql', { query, variables })).body;
  }
}

export const secretIn = (link: string) => new URL(link).hash.slice(1);
