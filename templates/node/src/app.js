import { createServer } from 'node:http';

export function createApp() {
  return createServer((request, response) => {
    const { status, body } = answer(request.method, request.url);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
}

export function answer(method, url) {
  const [path] = url.split('?');
  if (method === 'GET' && path === '/') return { status: 200, body: { message: 'It runs. Try /health.' } };
  if (method === 'GET' && path === '/health') return { status: 200, body: { status: 'ok' } };
  return { status: 404, body: { error: 'Not found' } };
}
