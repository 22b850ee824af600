{{/* Truncated so that a name with the longest component suffix fits in 63 characters. */}}
{{- define "groundwork.name" -}}
{{- ternary .Release.Name (printf "%s-groundwork" .Release.Name) (contains "groundwork" .Release.Name) | trunc 36 | trimSuffix "-" }}
{{- end }}

{{- define "groundwork.release" -}}
app.kubernetes.io/name: groundwork
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* These three take (list $ component). */}}
{{- define "groundwork.selector" -}}
{{ include "groundwork.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "groundwork.metadata" -}}
{{- $ := first . -}}
name: {{ include "groundwork.name" $ }}-{{ last . }}
labels:
  {{- include "groundwork.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{- define "groundwork.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "groundwork.selector" . | nindent 8 }}
{{- end }}

{{- define "groundwork.passwordKey" -}}
NATS_PASSWORD_{{ . | upper | replace "-" "_" }}
{{- end }}

{{- define "groundwork.credentials" -}}
{{- .Values.credentialsSecret | default (printf "%s-credentials" (include "groundwork.name" .)) }}
{{- end }}

{{/* Takes (list $ variable key). */}}
{{- define "groundwork.credential" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: { name: {{ include "groundwork.credentials" (first .) | quote }}, key: {{ last . }} }
{{- end }}

{{- define "groundwork.publicUrl" -}}
{{- if .Values.publicUrl }}{{ .Values.publicUrl }}
{{- else if .Values.ingress.enabled }}https://{{ .Values.ingress.host }}
{{- else }}http://{{ include "groundwork.name" . }}-gateway.{{ .Release.Namespace }}.svc:8080
{{- end }}
{{- end }}

{{/* The names of all NATS users, separated by spaces. */}}
{{- define "groundwork.users" -}}
{{- concat (list "gateway" "operator" "route") (keys .Values.services .Values.plugins) | sortAlpha | join " " }}
{{- end }}

{{/* The processes that the chart runs, by name, each merged over `defaults`. */}}
{{- define "groundwork.processes" -}}
{{- $all := merge (dict "gateway" .Values.gateway) .Values.services }}
{{- range $name, $plugin := .Values.plugins }}
{{- if or (hasKey $all $name) (has $name (list "operator" "route" "nats")) }}
{{- fail (printf "plugins.%s: the name is reserved for a Groundwork process or NATS user. Choose another." $name) }}
{{- end }}
{{- if $plugin.image }}{{ $_ := set $all $name $plugin }}{{ end }}
{{- end }}
{{- range $name, $overrides := $all }}
{{ $name }}: {{ mergeOverwrite (deepCopy $.Values.defaults) $overrides | toJson }}
{{- end }}
{{- end }}
