apiVersion: v2
name: groundwork
description: One MCP endpoint for a team and its coding agents, as a gateway and its services on NATS.
version: 0.1.0
appVersion: 0.1.0
# poc-runner's sandbox needs user namespaces, which are on by default from 1.33.
kubeVersion: '>=1.33.0-0'
