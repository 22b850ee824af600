/**
 * Follows an authorization flow as a browser would: it follows redirects, keeps cookies and submits each form unchanged.
 * Returns the final URL, or the first URL that starts with `stopAt`. It requests only loopback addresses.
 */
export async function followAuthorization(start: string | URL, stopAt?: string): Promise<URL> {
  const cookies = new Map<string, string>();
  let url = new URL(start);
  let form: URLSearchParams | undefined;
  while (stopAt === undefined || !url.href.startsWith(stopAt)) {
    if (!['localhost', '127.0.0.1'].includes(url.hostname)) throw new Error(`Sent away to ${url.origin}`);
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
      ...(form && { method: 'POST', body: form }),
    });
    for (const [cookie = ''] of response.headers.getSetCookie().map((line) => line.split(';')))
      cookies.set(cookie.split('=')[0] ?? '', cookie);
    const page = await response.text();
    if (response.status >= 400) throw new Error(`${url.pathname} answered ${response.status}: ${page}`);

    const action = response.ok ? /<form[^>]* action="([^"]+)"/.exec(page)?.[1] : undefined;
    const next = action ?? response.headers.get('location');
    if (next === null) break;
    const fields = [...page.matchAll(/name="(\w+)" value="([^"]*)"/g)];
    form =
      action === undefined
        ? undefined
        : new URLSearchParams(fields.map(([, name = '', value = '']): [string, string] => [name, value]));
    url = new URL(next, url);
  }
  return url;
}
