export interface AzureTopic {
  readonly topic: string;
  readonly tool: string;
  readonly arguments: Readonly<Record<string, string>>;
}

const AZURE = /\b(azure|aks|bicep|cosmos ?db|entra id|microsoft foundry)\b/i;

const createPracticesTopic = (topic: string, resource: string, action: string): AzureTopic => ({
  topic,
  tool: 'get_azure_bestpractices_get',
  arguments: { resource, action },
});

/** The Azure server accepts fixed topics instead of a query. Returns the most specific topics first. */
export function findAzureTopics(notes: string): AzureTopic[] {
  if (!AZURE.test(notes)) return [];
  const specificTopics: [RegExp, AzureTopic][] = [
    [
      /\b((azure|durable) functions?|function apps?)\b/i,
      createPracticesTopic('Azure Functions', 'azurefunctions', 'all'),
    ],
    [/\bstatic web ?apps?\b/i, createPracticesTopic('Azure Static Web Apps', 'static-web-app', 'all')],
    [
      /\b(ai|openai|llms?|foundry|chatbots?)\b/i,
      { topic: 'AI apps on Azure', tool: 'get_azure_bestpractices_ai_app', arguments: {} },
    ],
  ];
  const deploys = /\b(deploy\w*|bicep|terraform|azd|provision\w*)\b/i.test(notes);
  return [
    ...specificTopics.filter(([words]) => words.test(notes)).map(([, topic]) => topic),
    createPracticesTopic('Azure', 'general', deploys ? 'all' : 'code-generation'),
  ];
}
