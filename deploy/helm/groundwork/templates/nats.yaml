{{- define "groundwork.natsFiles" -}}
nats.conf: |
  listen: 0.0.0.0:4222
  http: 0.0.0.0:8222

  jetstream {
    store_dir: /data
    sync_interval: always
  }
  {{- if gt (int .Values.nats.replicas) 1 }}

  cluster {
    name: groundwork
    listen: 0.0.0.0:6222
    authorization { user: route, password: $NATS_PASSWORD_ROUTE }
    routes: $NATS_ROUTES
  }
  {{- end }}

  include users.conf
users.conf: | {{- include "groundwork.natsUsers" . | nindent 2 }}
{{- end }}

{{- if not .Values.nats.url }}
{{- $nats := list . "nats" }}
{{- $name := print (include "groundwork.name" .) "-nats" -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "groundwork.metadata" $nats | nindent 2 }}
data: {{- include "groundwork.natsFiles" . | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "groundwork.metadata" $nats | nindent 2 }}
spec:
  selector: {{- include "groundwork.selector" $nats | nindent 4 }}
  ports:
    - { name: client, port: 4222 }
---
apiVersion: v1
kind: Service
metadata: {{- include "groundwork.metadata" (list . "nats-routes") | nindent 2 }}
spec:
  clusterIP: None
  # A server is not ready until it has connected to its peers.
  publishNotReadyAddresses: true
  selector: {{- include "groundwork.selector" $nats | nindent 4 }}
  ports:
    - { name: route, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "groundwork.metadata" $nats | nindent 2 }}
spec:
  replicas: {{ .Values.nats.replicas }}
  serviceName: {{ $name }}-routes
  podManagementPolicy: Parallel
  # Lets a restarted server catch up before the next one restarts.
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "groundwork.selector" $nats | nindent 6 }}
  template:
    metadata:
      labels: {{- include "groundwork.selector" $nats | nindent 8 }}
      annotations:
        checksum/config: {{ include "groundwork.natsFiles" . | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.defaults.podSecurityContext | nindent 8 }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      {{- pick .Values.nats "nodeSelector" "tolerations" | toYaml | nindent 6 }}
      {{- include "groundwork.spread" $nats | nindent 6 }}
      containers:
        - name: nats
          image: {{ .Values.nats.image | quote }}
          command: [nats-server, --config, /etc/nats/nats.conf, --name, $(POD_NAME)]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            # nats-server parses a variable's value as config syntax, so a password has to be quoted.
            {{- range include "groundwork.users" . | splitList " " }}
            {{- $key := include "groundwork.passwordKey" . }}
            {{- include "groundwork.credential" (list $ (print "BARE_" $key) $key) | nindent 12 }}
            - { name: {{ $key }}, value: '"$(BARE_{{ $key }})"' }
            {{- end }}
            {{- $routes := list }}
            {{- range until (int .Values.nats.replicas) }}
            {{- $routes = append $routes (printf "nats://route:$(BARE_NATS_PASSWORD_ROUTE)@%s-%d.%s-routes:6222" $name . $name) }}
            {{- end }}
            - { name: NATS_ROUTES, value: {{ toJson $routes | quote }} }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: route, containerPort: 6222 }
            - { name: monitor, containerPort: 8222 }
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: '/healthz?js-enabled-only=true', port: monitor }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: '/healthz?js-server-only=true', port: monitor }
            timeoutSeconds: 5
          resources: {{- toYaml .Values.nats.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.defaults.securityContext | nindent 12 }}
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: store, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: {{ $name }} } }
  volumeClaimTemplates:
    - metadata: { name: store }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.nats.storage }} }
{{- end }}
