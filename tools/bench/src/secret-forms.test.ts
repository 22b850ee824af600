import path from 'node:path';
import { isFormMasked, readSecretForms } from './secret-forms';

it('masks at least 99% of the development forms', () => {
  const forms = readSecretForms(path.join(import.meta.dirname, '../secret-forms/development.jsonl'));
  const missedForms = forms.filter((form) => !isFormMasked(form));
  expect(forms).toHaveLength(200);
  expect(missedForms.length).toBeLessThanOrEqual(2);
});

it('counts a form as missed if a run of its secret remains', () => {
  const form = { form: 'shell variable', path: 'a.sh', text: 'PASSWORD={{SECRET}}' };
  expect(isFormMasked({ ...form, secret: 'orbit42' })).toBe(true);
  expect(isFormMasked({ ...form, secret: 'orbit42 walnut' })).toBe(false);
});
