{{- range $name, $service := .Values.services }}
{{- if and $service.clusterAccess $.Values.clusterAccess.enabled }}
{{- $account := print (include "groundwork.name" $) "-" $name }}
{{- /* Releases in two namespaces may share a name. */}}
{{- $role := print $.Release.Namespace "-" $account }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "groundwork.metadata" (list $ $name) | nindent 2 }}
{{- range $namespace := $.Values.clusterAccess.namespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" $role "labels" (include "groundwork.release" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules:
  - { verbs: [list], apiGroups: [''], resources: [pods, services{{ if not $namespace }}, nodes, namespaces{{ end }}] }
  - { verbs: [list], apiGroups: [apps], resources: [deployments, statefulsets] }
  - { verbs: [list], apiGroups: [networking.k8s.io], resources: [ingresses] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $role }} }
subjects:
  - { kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $.Release.Namespace }} }
{{- end }}
{{- end }}
{{- end }}
