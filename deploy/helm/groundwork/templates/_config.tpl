{{/* The files in /etc/groundwork. `config` overrides the settings that are derived from other values. */}}
{{- define "groundwork.files" -}}
{{- $config := dict "version" 1 }}
{{- if not .Values.nats.url }}{{ $_ := set $config "store" (dict "replicas" .Values.nats.replicas) }}{{ end }}
{{- range $name, $_ := omit .Values.repositories "default" }}
{{- $project := dict "path" (include "groundwork.repositoryPath" (list $ $name)) }}
{{- $config = merge $config (dict "research" (dict "projects" (dict $name $project))) }}
{{- end }}
{{- $config = mergeOverwrite $config (deepCopy .Values.config) }}

{{- if .Values.clusterAccess.enabled }}
{{- $contexts := list }}
{{- $names := list }}
{{- range .Values.clusterAccess.namespaces | default (list "") }}
{{- $name := print "in-cluster" (ternary "" "/" (empty .)) . }}
{{- $names = append $names $name }}
{{- $contexts = append $contexts (dict "name" $name "context" (dict "cluster" "own" "user" "own" "namespace" .)) }}
{{- end }}
{{- /* A context on another machine is queried only when config.yaml names it. */}}
{{- $allowedContexts := dig "environment" "contexts" "kubernetes" list $config }}
{{- $allowedContexts = concat $names (ternary (list $allowedContexts) $allowedContexts (kindIs "string" $allowedContexts)) }}
{{- $config = mergeOverwrite $config (dict "environment" (dict "contexts" (dict "kubernetes" $allowedContexts))) }}
kubeconfig: |
  apiVersion: v1
  kind: Config
  clusters:
    - name: own
      cluster:
        server: https://kubernetes.default.svc:443
        certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
  users:
    - name: own
      user:
        tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
  contexts: {{- toYaml $contexts | nindent 4 }}
{{- end }}
config.yaml: | {{- toYaml $config | nindent 2 }}
mcp.json: | {{- dict "mcpServers" .Values.mcpServers | toPrettyJson | nindent 2 }}
{{- end }}
