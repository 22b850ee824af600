{{/* The variables of one process. Takes (list $ name process). */}}
{{- define "groundwork.environment" -}}
{{- $ := first . }}
{{- $name := index . 1 }}
{{- $values := $.Values }}
{{- $process := last . }}
{{- $env := dict }}
{{- if $values.nats.caSecret }}{{ $_ := set $env "NODE_EXTRA_CA_CERTS" "/etc/nats-ca/ca.crt" }}{{ end }}
{{- if not (hasKey $values.plugins $name) }}{{ $_ := set $env "GROUNDWORK_CONFIG" "/etc/groundwork/config.yaml" }}{{ end }}
{{- if eq $name "gateway" }}{{ $_ := set $env "GROUNDWORK_MCP_CONFIG" "/etc/groundwork/mcp.json" }}{{ end }}
{{- if hasKey (include "groundwork.mountedRepositories" (list $ $name) | fromYaml) "default" }}
{{- $_ := set $env "GROUNDWORK_PROJECT" (include "groundwork.repositoryPath" (list $ "default")) }}
{{- end }}

{{- if eq ($process.repositories | default "") "handbook" }}
{{- with $values.handbook }}
{{- if hasKey $values.repositories .repository }}
{{- $root := include "groundwork.repositoryPath" (list $ .repository) }}
{{- $_ := set $env "PROCESS_DIR" (print $root "/" .processes | clean) }}
{{- $_ := set $env "CHECKLIST_DIR" (print $root "/" .checklists | clean) }}
{{- else if ne .repository "default" }}
{{- fail (printf "handbook.repository is %q, which is not one of repositories." .repository) }}
{{- end }}
{{- end }}
{{- end }}
{{- if and $process.clusterAccess $values.clusterAccess.enabled }}
{{- $_ := set $env "KUBECONFIG" "/etc/groundwork/kubeconfig" }}
{{- end }}
{{- if eq $name "gateway" }}
{{- $_ := set $env "GROUNDWORK_PUBLIC_URL" (include "groundwork.publicUrl" $) }}
{{ include "groundwork.credential" (list $ "GROUNDWORK_TOKEN" "GROUNDWORK_TOKEN") }}
{{- end }}

{{- $servers := $values.nats.url | default (printf "nats://%s-nats:4222" (include "groundwork.name" $)) | splitn "://" 2 }}
{{ include "groundwork.credential" (list $ "NATS_PASSWORD" (include "groundwork.passwordKey" $name)) }}
- name: NATS_URL
  value: {{ printf "%s://%s:$(NATS_PASSWORD)@%s" $servers._0 $name $servers._1 | quote }}
{{- range $variable, $value := mergeOverwrite $env $process.env }}
- { name: {{ quote $variable }}, value: {{ quote $value }} }
{{- end }}
{{- end }}
