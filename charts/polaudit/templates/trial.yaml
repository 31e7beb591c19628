{{- define "polaudit.trialClaim" -}}
- metadata: {name: data}
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: {{ .storage }}}}
    {{- with .storageClassName }}
    storageClassName: {{ quote . }}
    {{- end }}
{{- end }}

{{- if .Values.trial.enabled }}
{{- $name := include "polaudit.name" . }}
{{- $kafka := list . "kafka" }}
{{- $postgres := list . "postgres" }}
{{- $earlier := (lookup "v1" "Secret" .Release.Namespace (printf "%s-trial" $name)).data | default dict }}
{{- $password := get $earlier "password" | b64dec | default (randAlphaNum 32) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "polaudit.componentMetadata" (list . "trial") | nindent 2 }}
  annotations:
    # Postgres' volume outlives the release, and opens only with this password.
    helm.sh/resource-policy: keep
data:
  token: {{ get $earlier "token" | default (randAlphaNum 40 | b64enc) | quote }}
  password: {{ b64enc $password | quote }}
  database: {{ printf "postgresql://polaudit:%s@%s-postgres.%s:5432/polaudit" $password $name .Release.Namespace | b64enc | quote }}
{{- range $store, $port := dict "kafka" 9092 "postgres" 5432 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "polaudit.componentMetadata" (list $ $store) | nindent 2 }}
spec:
  selector:
    {{- include "polaudit.componentSelector" (list $ $store) | nindent 4 }}
  ports:
    - {name: {{ $store }}, port: {{ $port }}}
{{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "polaudit.componentMetadata" $kafka | nindent 2 }}
spec:
  serviceName: {{ $name }}-kafka
  selector:
    matchLabels:
      {{- include "polaudit.componentSelector" $kafka | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "polaudit.componentSelector" $kafka | nindent 8 }}
    spec:
      {{- include "polaudit.restrictedPod" 1000 | nindent 6 }}
      containers:
        - name: kafka
          image: {{ quote .Values.trial.kafkaImage }}
          # Setting any property discards the image's defaults, so all are given.
          env:
            - {name: CLUSTER_ID, value: cG9sYXVkaXQtY2x1c3Rlcg}
            - {name: KAFKA_NODE_ID, value: "1"}
            - {name: KAFKA_PROCESS_ROLES, value: "broker,controller"}
            - {name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@127.0.0.1:9093"}
            - {name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER}
            - {name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093"}
            - {name: KAFKA_ADVERTISED_LISTENERS, value: "PLAINTEXT://{{ $name }}-kafka:9092"}
            - {name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP, value: "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT"}
            - {name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1"}
            - {name: KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR, value: "1"}
            - {name: KAFKA_TRANSACTION_STATE_LOG_MIN_ISR, value: "1"}
            - {name: KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS, value: "0"}
            - {name: KAFKA_AUTO_CREATE_TOPICS_ENABLE, value: "false"}
            - {name: KAFKA_LOG_DIRS, value: /var/lib/kafka/data/logs}
            - {name: KAFKA_HEAP_OPTS, value: -Xmx512m}
          ports:
            - {name: kafka, containerPort: 9092}
          readinessProbe:
            tcpSocket: {port: kafka}
          resources:
            requests: {cpu: 200m, memory: 768Mi}
            limits: {memory: 1536Mi}
          # The root stays writable: the image writes its configuration and logs under /opt/kafka.
          securityContext:
            {{- include "polaudit.restrictedContainer" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/kafka/data}
  volumeClaimTemplates:
    {{- include "polaudit.trialClaim" .Values.trial | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "polaudit.componentMetadata" $postgres | nindent 2 }}
spec:
  serviceName: {{ $name }}-postgres
  selector:
    matchLabels:
      {{- include "polaudit.componentSelector" $postgres | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "polaudit.componentSelector" $postgres | nindent 8 }}
    spec:
      {{- include "polaudit.restrictedPod" 999 | nindent 6 }}
      containers:
        - name: postgres
          image: {{ quote .Values.trial.postgresImage }}
          env:
            - {name: POSTGRES_USER, value: polaudit}
            - {name: POSTGRES_DB, value: polaudit}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $name }}-trial, key: password}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, polaudit]
            timeoutSeconds: 5
          resources:
            requests: {cpu: 200m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            {{- include "polaudit.restrictedContainer" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
  volumeClaimTemplates:
    {{- include "polaudit.trialClaim" .Values.trial | nindent 4 }}
---
# This Kafka has no login, so only the release's own pods may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "polaudit.componentMetadata" $kafka | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "polaudit.componentSelector" $kafka | nindent 6 }}
  ingress:
    - from:
        - podSelector:
            matchLabels:
              {{- include "polaudit.selector" . | nindent 14 }}
{{- end }}
