import { createServer, type Server } from 'node:http';

export function createApp(): Server {
  return createServer((request, response) => {
    const { status, body } = answer(request.method, request.url);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
}

export function answer(method = 'GET', url = '/'): { status: number; body: unknown } {
  const [path] = url.split('?');
  if (method === 'GET' && path === '/') return { status: 200, body: { message: 'It runs. Try /health.' } };
  if (method === 'GET' && path === '/health') return { status: 200, body: { status: 'ok' } };
  return { status: 404, body: { error: 'Not found' } };
}
