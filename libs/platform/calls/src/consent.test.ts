import { requireConsent } from './consent';

const answering = (answer) =>
  requireConsent(async () => answer, 'It goes.', 'Delete it', 'groundwork delete');

it.each([{ action: 'decline' }, { action: 'accept', content: { confirm: false } }])(
  'treats %j as a decline, and suggests no workaround',
  async (answer) => {
    await expect(answering(answer)).rejects.toMatchObject({
      code: 'CONSENT_REQUIRED',
      message: expect.stringContaining('"Delete it?" was no'),
      suggestion: expect.not.stringContaining('groundwork delete'),
    });
  },
);

it.each([undefined, { action: 'cancel' }, { action: 'accept', content: {} }])(
  'suggests the CLI command when the response is %j',
  async (answer) => {
    await expect(answering(answer)).rejects.toMatchObject({
      code: 'CONSENT_REQUIRED',
      suggestion: expect.stringContaining('groundwork delete'),
    });
  },
);
