export default {
  async fetch(request) {
    const { pathname } = new URL(request.url);
    if (request.method === 'GET' && pathname === '/')
      return Response.json({ message: 'It runs. Try /health.' });
    if (request.method === 'GET' && pathname === '/health') return Response.json({ status: 'ok' });
    return Response.json({ error: 'Not found' }, { status: 404 });
  },
};
