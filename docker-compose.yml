# NATS, the gateway and the five services, on one machine. See docs/deployment.md.
#   deploy/new-secrets.sh .env && docker compose up --build
name: groundwork

x-mounts:
  - &config ${GROUNDWORK_CONFIG:-./deploy/compose/config.yaml}:/etc/groundwork/config.yaml:ro
  - &mcp-servers ${GROUNDWORK_MCP_CONFIG:-./deploy/compose/mcp.json}:/etc/groundwork/mcp.json:ro
  - &project ${GROUNDWORK_PROJECT:-./examples/handbook}:/project:ro

# A variable with no value is passed on from .env or the shell, if it is set there.
x-environment: &environment
  GROUNDWORK_CONFIG: /etc/groundwork/config.yaml
  LOG_LEVEL:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-container: &container
  build: { context: ., dockerfile: deploy/Dockerfile }
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  volumes: [/data, /tmp, *config]
  networks: [bus, outside]
  depends_on:
    nats: { condition: service_healthy }

x-server: &server
  <<: *container
  restart: unless-stopped
  # Calls in flight get limits.repositorySeconds to finish.
  stop_grace_period: 75s
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:9090/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 15s
    timeout: 8s
    start_period: 30s

services:
  nats:
    image: nats:2.15-alpine
    command: [nats-server, --config, /etc/nats/nats.conf]
    # nats-server parses a variable as it does its file, so a password has to be quoted.
    environment:
      NATS_PASSWORD_GATEWAY: '"${NATS_PASSWORD_GATEWAY:?run deploy/new-secrets.sh .env}"'
      NATS_PASSWORD_PROCESS_DOCS: '"${NATS_PASSWORD_PROCESS_DOCS:?run deploy/new-secrets.sh .env}"'
      NATS_PASSWORD_CONTEXT_ENRICHER: '"${NATS_PASSWORD_CONTEXT_ENRICHER:?run deploy/new-secrets.sh .env}"'
      NATS_PASSWORD_GITHUB_ADAPTER: '"${NATS_PASSWORD_GITHUB_ADAPTER:?run deploy/new-secrets.sh .env}"'
      NATS_PASSWORD_POC_RUNNER: '"${NATS_PASSWORD_POC_RUNNER:?run deploy/new-secrets.sh .env}"'
      NATS_PASSWORD_DISCOVERY_ENRICHER: '"${NATS_PASSWORD_DISCOVERY_ENRICHER:?run deploy/new-secrets.sh .env}"'
      NATS_PASSWORD_OPERATOR: '"${NATS_PASSWORD_OPERATOR:?run deploy/new-secrets.sh .env}"'
    volumes:
      - ./deploy/compose/nats.conf:/etc/nats/nats.conf:ro
      - ./deploy/compose/users.conf:/etc/nats/users.conf:ro
      - store:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    networks: [bus]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 5s

  gateway:
    <<: *server
    command: [serve, --host, 0.0.0.0, --port, '8080', --internal-port, '9090']
    ports: ['127.0.0.1:${GROUNDWORK_PORT:-8080}:8080']
    volumes: [/data, /tmp, *config, *mcp-servers]
    environment:
      <<: *environment
      NATS_URL: nats://gateway:${NATS_PASSWORD_GATEWAY}@nats:4222
      GROUNDWORK_TOKEN: ${GROUNDWORK_TOKEN:?run deploy/new-secrets.sh .env}
      GROUNDWORK_MCP_CONFIG: /etc/groundwork/mcp.json
      GROUNDWORK_PUBLIC_URL:
      AUTH_MODE:
      ALLOWED_ISSUERS:
      RESOURCE_IDENTIFIER:
      REQUIRED_SCOPES:
      OIDC_CLIENT_ID:
      AZURE_TENANT_ID:
      AZURE_CLIENT_ID:
      AZURE_AUTHORITY_HOST:
      MCP_CONTEXT7_URL:
      MCP_CONTEXT7_API_KEY:

  process-docs:
    <<: *server
    command: [service, process-docs, --internal-port, '9090']
    volumes: [/data, /tmp, *config, *project]
    environment:
      <<: *environment
      NATS_URL: nats://process-docs:${NATS_PASSWORD_PROCESS_DOCS}@nats:4222
      GROUNDWORK_PROJECT: /project

  context-enricher:
    <<: *server
    command: [service, context-enricher, --internal-port, '9090']
    volumes: [/data, /tmp, *config, *project]
    environment:
      <<: *environment
      NATS_URL: nats://context-enricher:${NATS_PASSWORD_CONTEXT_ENRICHER}@nats:4222
      GROUNDWORK_PROJECT: /project
      AZURE_AI_FOUNDRY_ENDPOINT:
      AZURE_AI_FOUNDRY_API_KEY:
      BRAVE_API_KEY:
      TAVILY_API_KEY:

  github-adapter:
    <<: *server
    command: [service, github-adapter, --internal-port, '9090']
    environment:
      <<: *environment
      NATS_URL: nats://github-adapter:${NATS_PASSWORD_GITHUB_ADAPTER}@nats:4222
      GITHUB_TOKEN:
      GITHUB_HOST:

  poc-runner:
    <<: *server
    command: [service, poc-runner, --internal-port, '9090']
    # bubblewrap makes namespaces and mounts a /proc of its own, which Docker's defaults forbid.
    security_opt: ['no-new-privileges:true', seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    mem_limit: 3g
    pids_limit: 2048
    environment:
      <<: *environment
      NATS_URL: nats://poc-runner:${NATS_PASSWORD_POC_RUNNER}@nats:4222
      CLOUDFLARE_API_TOKEN:
      CLOUDFLARE_ACCOUNT_ID:
      GROUNDWORK_MODEL_API_KEY:

  discovery-enricher:
    <<: *server
    command: [service, discovery-enricher, --internal-port, '9090']
    environment:
      <<: *environment
      NATS_URL: nats://discovery-enricher:${NATS_PASSWORD_DISCOVERY_ENRICHER}@nats:4222
      GROUNDWORK_MODEL_API_KEY:

  # For backup and restore, with "docker compose run".
  operator:
    <<: *container
    profiles: [operator]
    command: [--help]
    environment:
      <<: *environment
      NATS_URL: nats://operator:${NATS_PASSWORD_OPERATOR}@nats:4222

networks:
  bus: { internal: true }
  outside:

volumes:
  store:
