variables: [AZURE_AI_FOUNDRY_ENDPOINT, AZURE_AI_FOUNDRY_API_KEY, BRAVE_API_KEY, TAVILY_API_KEY]
repositories: all
clusterAccess: true
helm:
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  disk: 10Gi
