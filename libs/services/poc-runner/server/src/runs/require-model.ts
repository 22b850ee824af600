import { GroundworkError, type HealthCheck } from '@groundwork/contracts';
import { getConfiguredModel, type Model, type ModelSettings } from '@groundwork/model';
import { checkOptional } from '../check-optional';

export function requireModel(settings: ModelSettings): Model {
  const model = getConfiguredModel(settings);
  if (model) return model;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: 'No model is configured.',
    suggestion:
      'Write the code yourself with create_project and test_project, which need none, or set model.provider and model.name in config.yaml.',
  });
}

/** Makes no model request, which would cost tokens. */
export function checkModel(settings: ModelSettings): HealthCheck {
  return checkOptional(
    'model',
    'To have one write code, set model.provider and model.name in config.yaml.',
    () => {
      const model = getConfiguredModel(settings);
      return model && `${model.name}, through ${model.provider}. It is not asked until a tool needs it.`;
    },
  );
}
