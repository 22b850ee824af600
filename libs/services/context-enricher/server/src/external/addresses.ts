/** Whether a URL names a socket or a port on this machine. Anything that cannot be parsed does not. */
export function isOnThisMachine(address: string): boolean {
  if (address.startsWith('unix://')) return true;
  const host = URL.canParse(address) ? new URL(address).hostname : '';
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\]|0\.0\.0\.0|kubernetes\.docker\.internal)$/i.test(host);
}

export function removeUrlPassword(address: string): string {
  return address.replace(/(\/\/[^/:@]*):[^/]*@/, '$1@');
}
