image:
  # Required. Build deploy/Dockerfile, and push it to a registry of yours.
  repository: ''
  # The chart's appVersion by default.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The URL that clients use. By default the ingress's, or else the Service's.
publicUrl: ''

# config.yaml, which every process reads. See docs/settings.md.
config: {}

# The servers behind the gateway, as in an mcp.json. Write a credential as ${NAME}, from the gateway's `secret`.
mcpServers: {}

# A Secret of yours with the keys that deploy/new-secrets.sh writes. Without one, the chart generates them.
credentialsSecret: ''

# What research reads, by project name. `default` is the one for a call that names none. Each is a volume or a git-sync:
#   default: { volume: { persistentVolumeClaim: { claimName: monorepo } } }
#   payments: { git: { url: https://git.example.com/payments.git, ref: main, period: 60s, secret: git-login } }
# The keys of `secret` are git-sync's variables, such as GITSYNC_USERNAME and GITSYNC_PASSWORD.
repositories: {}

handbook:
  # One of `repositories`, and the folders in it.
  repository: default
  processes: processes
  checklists: checklists

gitSync:
  image: registry.k8s.io/git-sync/git-sync:v4.4.0
  resources:
    requests: { cpu: 10m, memory: 64Mi }
    limits: { memory: 512Mi }

# For every process and plugin. Each can set any of these for itself, and `secret`: a Secret of yours, whose keys become
# variables of that process alone.
defaults:
  replicas: 2
  # `replicas` is then the least. It needs a metrics server.
  autoscaling: { enabled: false, maxReplicas: 6, cpuPercent: 70 }
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 1Gi }
  # The most that it may write to each of /data and /tmp.
  disk: 2Gi
  env: {}
  # Network policy rules. When they are set, it may reach nothing else but DNS and the chart's NATS.
  # egress: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    fsGroupChangePolicy: OnRootMismatch
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: { drop: [ALL] }
    seccompProfile: { type: RuntimeDefault }

gateway: {}

# `calls` names the services that one may call. NATS refuses its calls to any other.
# `gateway` in `calls`, or `signIns: true`, lets one call the shared upstream servers through the gateway.
services:
  process-docs: {}
  context-enricher:
    calls: [gateway]
    resources:
      requests: { cpu: 250m, memory: 512Mi }
      limits: { memory: 2Gi }
    disk: 10Gi
  github-adapter: {}
  poc-runner:
    calls: [context-enricher, discovery-enricher, github-adapter, poc-runner, gateway]
    resources:
      requests: { cpu: 500m, memory: 1Gi }
      limits: { memory: 4Gi }
    disk: 10Gi
    # bubblewrap makes namespaces and mounts a /proc of its own. The runtime's default profiles forbid the first, and
    # its masked /proc the second. Kubernetes unmasks /proc only for a pod with a user namespace.
    hostUsers: false
    securityContext:
      procMount: Unmasked
      seccompProfile: { type: Unconfined }
      appArmorProfile: { type: Unconfined }
  discovery-enricher:
    calls: [context-enricher]

# Each gets a NATS user that can only serve its own tools. With an `image`, the chart also runs it:
#   word-count: { image: registry.example.com/word-count:1, command: [node, word-count.js] }
plugins: {}

# Lets context-enricher list workloads, and never Secrets or ConfigMaps.
clusterAccess:
  enabled: false
  # The whole cluster, with its nodes, if none is named.
  namespaces: []

ingress:
  enabled: false
  className: ''
  host: ''
  # The Secret with the host's certificate. Leave it out if TLS ends before the ingress.
  tlsSecret: ''
  annotations: {}

networkPolicy:
  enabled: true
  # Peers that may reach the gateway: any, if none is named.
  gatewayFrom: []
  # Peers that may read /metrics on port 9090: none, if none is named.
  metricsFrom: []

nats:
  # An existing cluster in place of the chart's own, such as tls://a.example.com:4222,tls://b.example.com:4222.
  url: ''
  # A Secret whose ca.crt has signed that cluster's certificate.
  caSecret: ''
  image: nats:2.15-alpine
  # 1, or 3 to survive the loss of one. Choose before the first install.
  replicas: 1
  storage: 10Gi
  storageClassName: ''
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  nodeSelector: {}
  tolerations: []
