{{/* The path of a repository's files. Takes (list $ name). git-sync points its link at each new commit. */}}
{{- define "groundwork.repositoryPath" -}}
/repositories/{{ last . }}{{ if (get (first .).Values.repositories (last .)).git }}/current{{ end }}
{{- end }}

{{/* The repositories that a process reads. Takes (list $ process). */}}
{{- define "groundwork.mountedRepositories" -}}
{{- $values := (first .).Values }}
{{- $scope := dig (last .) "repositories" "" $values.services }}
{{- if eq $scope "all" }}{{ toYaml $values.repositories }}
{{- else if eq $scope "handbook" }}{{ pick $values.repositories "default" $values.handbook.repository | toYaml }}
{{- end }}
{{- end }}

{{/* The init container blocks the pod until the first clone, and the sidecar keeps it up to date. Takes (list $ name git). */}}
{{- define "groundwork.gitSync" -}}
{{- $ := first . }}
{{- $name := index . 1 }}
{{- $git := last . }}
{{- range $step := list "clone" "sync" }}
- name: {{ $step }}-{{ $name }}
  image: {{ $.Values.gitSync.image | quote }}
  args:
    - {{ print "--repo=" $git.url | quote }}
    - {{ print "--ref=" ($git.ref | default "HEAD") | quote }}
    - --root=/repositories/{{ $name }}
    - --link=current
    {{- if eq $step "clone" }}
    - --one-time
    {{- else }}
    - --period={{ $git.period | default "60s" }}
    - --max-failures=-1
  restartPolicy: Always
    {{- end }}
  {{- with $git.secret }}
  envFrom:
    - secretRef: { name: {{ quote . }} }
  {{- end }}
  resources: {{- toYaml $.Values.gitSync.resources | nindent 4 }}
  securityContext: {{- toYaml $.Values.defaults.securityContext | nindent 4 }}
  volumeMounts:
    - { name: repository-{{ $name }}, mountPath: /repositories/{{ $name }} }
    # git-sync writes its credentials to /tmp, so it does not share the service's /tmp.
    - { name: git-sync, subPath: {{ $name | quote }}, mountPath: /tmp }
{{- end }}
{{- end }}
