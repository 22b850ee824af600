import { GroundworkError } from '@groundwork/contracts';
import { createLogger } from '@groundwork/telemetry';
import { createRequestContext, LOCAL_USER } from './call';
import { CallPipeline } from './call-pipeline';

const request = { origin: createRequestContext(LOCAL_USER, 'cli') };

function createPipeline(approve) {
  const steps = [];
  const beforeWrite = async () => void steps.push('beforeWrite');
  const pipeline = new CallPipeline(createLogger('silent'), { approve, beforeWrite });
  pipeline.onRecord(({ outcome }) => steps.push(outcome));
  const operation = {
    name: 'close_ticket',
    effect: 'write',
    validate: (input) => ({ id: Number(input.id) }),
    dispatch: async () => void steps.push('dispatch'),
  };
  return { steps, pipeline, operation };
}

describe('the approve step', () => {
  it('receives the validated input, and delays the dispatch until it resolves', async () => {
    const requested = Promise.withResolvers();
    const approval = Promise.withResolvers();
    const { steps, pipeline, operation } = createPipeline((...args) => {
      requested.resolve(args);
      return approval.promise;
    });
    const running = pipeline.run(operation, { id: '7' }, request);
    expect(await requested.promise).toEqual([operation, { id: 7 }, request]);
    expect(steps).toEqual([]);
    approval.resolve();
    await running;
    expect(steps).toEqual(['beforeWrite', 'dispatch', 'success']);
  });

  it('rejects the call with its error, which is recorded', async () => {
    const error = new GroundworkError({ code: 'FORBIDDEN', message: 'Denied.', suggestion: 'Stop.' });
    const { steps, pipeline, operation } = createPipeline(() => Promise.reject(error));
    expect((await pipeline.run(operation, { id: '7' }, request)).error.message).toBe('Denied.');
    expect(steps).toEqual(['FORBIDDEN']);
  });

  it('adds no await before the dispatch of a read when it is absent', async () => {
    const { steps, pipeline, operation } = createPipeline(undefined);
    const running = pipeline.run({ ...operation, effect: 'read' }, { id: '7' }, request);
    expect(steps).toEqual(['dispatch']);
    await running;
  });
});
