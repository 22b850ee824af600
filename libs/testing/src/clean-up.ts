type Step = () => unknown;

// The benchmarks use this library too, so it is checked without Jest's types.
declare const afterEach: (hook: () => Promise<void>) => void;

/** Returns a function that registers a clean-up step. The steps run after each test, in reverse order. */
export function cleanUpAfterEach(): (step: Step) => void {
  const steps: Step[] = [];
  afterEach(async () => {
    for (const step of steps.splice(0).reverse()) await step();
  });
  return (step) => steps.push(step);
}
