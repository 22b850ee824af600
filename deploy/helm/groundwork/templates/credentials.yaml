{{- if not .Values.credentialsSecret }}
{{- if .Values.nats.url }}
{{- fail "With nats.url, set credentialsSecret to a Secret with the passwords that your NATS knows. deploy/new-secrets.sh writes its keys." }}
{{- end }}
{{- $existing := (lookup "v1" "Secret" .Release.Namespace (include "groundwork.credentials" .)).data | default dict }}
{{- $keys := list "GROUNDWORK_TOKEN" }}
{{- range include "groundwork.users" . | splitList " " }}{{ $keys = append $keys (include "groundwork.passwordKey" .) }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {{- include "groundwork.metadata" (list . "credentials") | nindent 2 }}
data:
  {{- range $keys }}
  {{ . }}: {{ get $existing . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
