export { handleRequests, sendNotification } from './handle-requests';
export { Thread } from './thread';
