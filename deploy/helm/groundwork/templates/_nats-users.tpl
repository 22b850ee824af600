{{/* Assigns the roles of nats-roles.yaml. For the default values, the output equals deploy/compose/users.conf. */}}
{{- define "groundwork.natsUsers" -}}
# One user for each process, limited to its own subjects, inboxes and buckets. Generated from the chart's nats-roles.yaml.
authorization {
  users: [
{{- include "groundwork.natsUser" (list $ "gateway" (list (list "responder" "gateway") (list "gateway" "") (list "store" "sign-in"))) }}

{{- range $name, $service := .Values.services }}
{{- $grants := list (list "responder" $name) (list "service" $name) }}
{{- range $service.calls }}{{ $grants = append $grants (list "calls" .) }}{{ end }}
{{- if $service.signIns }}{{ $grants = append $grants (list "calls" "gateway") }}{{ end }}
{{- range $caller, $other := $.Values.services }}
{{- if has $name ($other.calls | default list) }}{{ $grants = append $grants (list "repliesTo" $caller) }}{{ end }}
{{- end }}
{{- include "groundwork.natsUser" (list $ $name (append $grants (list "store" $name))) }}
{{- end }}

{{- range $name, $_ := .Values.plugins }}
{{- include "groundwork.natsUser" (list $ $name (list (list "responder" $name))) }}
{{- end }}

{{- include "groundwork.natsUser" (list $ "operator" (list (list "operator" ""))) }}
  ]
}
{{- end }}

{{/* Takes (list $ user grants). A grant is (list role argument). */}}
{{- define "groundwork.natsUser" }}
{{- $ := first . }}
{{- $user := index . 1 }}
{{- $grants := last . }}
{{- $roles := $.Files.Get "nats-roles.yaml" | fromYaml }}
    {
      user: {{ quote $user }}
      password: ${{ include "groundwork.passwordKey" $user }}
      permissions {
        {{- range $action := list "publish" "subscribe" }}
        {{- $subjects := list }}
        {{- range $grant := $grants }}
        {{- range dig (first $grant) $action list $roles }}{{ $subjects = append $subjects (replace "{name}" (last $grant) .) }}{{ end }}
        {{- end }}
        {{ $action }}: [
          {{- range uniq $subjects }}
          {{ quote . }}
          {{- end }}
        ]
        {{- end }}
        {{- if hasKey $.Values.plugins $user }}
        allow_responses: { max: -1, expires: "1h" }
        {{- end }}
      }
    }
{{- end }}
