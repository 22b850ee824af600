import { BearerProvider } from './bearer-provider';

const { jest } = import.meta;
afterEach(() => jest.restoreAllMocks());

function createStaleProvider(login, getLogin) {
  const bearer = new BearerProvider({ getLogin }, { accessToken: 'stored', ...login });
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  return bearer;
}
const failStoreRead = () => Promise.reject(new Error('The store is unavailable.'));

it('detects a logout with one store read for concurrent requests', async () => {
  const getLogin = jest.fn(() => Promise.resolve(undefined));
  const bearer = createStaleProvider({}, getLogin);
  expect(await Promise.all([bearer.token(), bearer.token()])).toEqual([undefined, undefined]);
  expect(getLogin).toHaveBeenCalledTimes(1);
});

it('uses a valid token while the store is unavailable, but not an expired one', async () => {
  expect(await createStaleProvider({}, failStoreRead).token()).toBe('stored');
  await expect(createStaleProvider({ expiresAt: 1 }, failStoreRead).token()).rejects.toThrow('unavailable');
});
