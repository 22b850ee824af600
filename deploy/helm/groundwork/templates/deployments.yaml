{{- $release := include "groundwork.name" . }}
{{- $drainSeconds := dig "limits" "repositorySeconds" 60 .Values.config | ceil | int }}
{{- range $name, $process := include "groundwork.processes" . | fromYaml }}
{{- $component := list $ $name }}
{{- $isPlugin := hasKey $.Values.plugins $name }}
{{- $repositories := include "groundwork.mountedRepositories" $component | fromYaml }}
{{- $synced := dict }}
{{- range $repository, $source := $repositories }}{{ with $source.git }}{{ $_ := set $synced $repository . }}{{ end }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "groundwork.metadata" $component | nindent 2 }}
spec:
  {{- if not .autoscaling.enabled }}
  replicas: {{ .replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{- include "groundwork.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "groundwork.selector" $component | nindent 8 }}
        groundwork/nats-client: {{ $release }}
      annotations: {{- merge (dict "checksum/config" (include "groundwork.files" $ | sha256sum)) .podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- if and .clusterAccess $.Values.clusterAccess.enabled }}
      serviceAccountName: {{ $release }}-{{ $name }}
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      enableServiceLinks: false
      # Covers the gateway's preStop delay, the calls in flight and the final flush of the audit log.
      terminationGracePeriodSeconds: {{ add $drainSeconds 20 }}
      securityContext: {{- toYaml .podSecurityContext | nindent 8 }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      {{- pick . "hostUsers" "nodeSelector" "tolerations" | toYaml | nindent 6 }}
      {{- include "groundwork.spread" $component | nindent 6 }}
      {{- with $synced }}
      initContainers:
        {{- range $repository, $git := . }}{{ include "groundwork.gitSync" (list $ $repository $git) | trim | nindent 8 }}{{ end }}
      {{- end }}
      containers:
        - name: {{ $name }}
          {{- if $isPlugin }}
          {{- pick . "image" "command" "args" | toYaml | nindent 10 }}
          {{- else }}
          image: {{ required "Set image.repository to where you pushed the image of deploy/Dockerfile." $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [tini, --, node, /usr/local/lib/node_modules/groundwork-mcp/dist/{{ $name }}.cjs]
          {{- if eq $name "gateway" }}
          args: [--host, 0.0.0.0, --port, '8080', --internal-port, '9090']
          # Proxies send requests until they see the endpoint's removal. A service needs no delay: it unsubscribes from NATS.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          {{- else }}
          args: [--host, 0.0.0.0, --internal-port, '9090']
          {{- end }}
          ports:
            - { name: internal, containerPort: 9090 }
            {{- if eq $name "gateway" }}
            - { name: http, containerPort: 8080 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: internal }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: internal }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: internal }
            periodSeconds: 5
            timeoutSeconds: 6
          {{- end }}
          env: {{- include "groundwork.environment" (list $ $name $process) | trim | nindent 12 }}
          {{- with .secret }}
          envFrom:
            - secretRef: { name: {{ quote . }} }
          {{- end }}
          {{- pick . "resources" "securityContext" | toYaml | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if not $isPlugin }}
            - { name: config, mountPath: /etc/groundwork, readOnly: true }
            {{- end }}
            {{- if $.Values.nats.caSecret }}
            - { name: nats-ca, mountPath: /etc/nats-ca, readOnly: true }
            {{- end }}
            {{- range $repository, $_ := $repositories }}
            - { name: repository-{{ $repository }}, mountPath: /repositories/{{ $repository }}, readOnly: true }
            {{- end }}
      volumes:
        - { name: data, emptyDir: { sizeLimit: {{ .disk }} } }
        - { name: tmp, emptyDir: { sizeLimit: {{ .disk }} } }
        {{- if eq $name "gateway" }}
        - { name: config, configMap: { name: {{ $release }}-config } }
        {{- else if not $isPlugin }}
        # Only the gateway gets mcp.json.
        - name: config
          configMap:
            name: {{ $release }}-config
            items:
              - { key: config.yaml, path: config.yaml }
              {{- if $.Values.clusterAccess.enabled }}
              - { key: kubeconfig, path: kubeconfig }
              {{- end }}
        {{- end }}
        {{- with $.Values.nats.caSecret }}
        # Such a Secret often holds a private key too.
        - { name: nats-ca, secret: { secretName: {{ quote . }}, items: [{ key: ca.crt, path: ca.crt }] } }
        {{- end }}
        {{- if $synced }}
        - { name: git-sync, emptyDir: {} }
        {{- end }}
        {{- range $repository, $source := $repositories }}
        - {{ merge (dict "name" (print "repository-" $repository)) ($source.volume | default (dict "emptyDir" dict)) | toJson }}
        {{- end }}
{{- end }}
