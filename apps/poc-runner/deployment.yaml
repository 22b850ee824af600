variables: [CLOUDFLARE_API_TOKEN, CLOUDFLARE_ACCOUNT_ID, GROUNDWORK_MODEL_API_KEY]
sandbox: true
helm:
  resources:
    requests: { cpu: 500m, memory: 1Gi }
    limits: { memory: 4Gi }
  disk: 10Gi
compose:
  mem_limit: 3g
  pids_limit: 2048
