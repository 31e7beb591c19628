{{/* Short enough for the longest suffix, and for the labels that a StatefulSet derives. */}}
{{- define "polaudit.name" -}}
{{- $name := ternary .Release.Name (printf "%s-polaudit" .Release.Name) (contains "polaudit" .Release.Name) -}}
{{- $name | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{/* Prometheus' job label, which keeps the series and alerts of two releases apart. */}}
{{- define "polaudit.job" -}}
{{ .Release.Namespace }}/{{ .Release.Name }}
{{- end }}

{{- define "polaudit.selector" -}}
app.kubernetes.io/name: polaudit
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "polaudit.labels" -}}
{{ include "polaudit.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The next two take (list $ component). */}}
{{- define "polaudit.componentSelector" -}}
{{ include "polaudit.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "polaudit.componentMetadata" -}}
name: {{ include "polaudit.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "polaudit.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* What the restricted profile asks of a pod. Takes the user's number. */}}
{{- define "polaudit.restrictedPod" -}}
automountServiceAccountToken: false
# Links would set variables such as POLAUDIT_KAFKA_PORT, which look like settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "polaudit.restrictedContainer" -}}
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
{{- end }}

{{/* The {name, key} of the Secret for `token` or `database`. Takes (list $ value). */}}
{{- define "polaudit.secretRef" -}}
{{- $root := first . -}}
{{- $given := get $root.Values (last .) -}}
{{- if $given.secretName -}}
{{ dict "name" $given.secretName "key" $given.key | toJson }}
{{- else if $root.Values.trial.enabled -}}
{{ dict "name" (printf "%s-trial" (include "polaudit.name" $root)) "key" (last .) | toJson }}
{{- else -}}
{{ fail (printf "Set %s.secretName to an existing Secret, or use values-trial.yaml." (last .)) }}
{{- end -}}
{{- end }}

{{/* The variables that all five services get. */}}
{{- define "polaudit.environment" -}}
{{- $kafka := .Values.kafka -}}
{{- $trialKafka := ternary (printf "%s-kafka:9092" (include "polaudit.name" .)) "" .Values.trial.enabled -}}
{{- $servers := $kafka.bootstrapServers | default $trialKafka | required "Set kafka.bootstrapServers, or use values-trial.yaml." -}}
{{- $settings := merge (dict "kafkaBootstrapServers" $servers) .Values.settings -}}
{{- range $name := list "securityProtocol" "prefix" "partitions" "replication" }}
{{- $_ := set $settings (printf "kafka%s" (title $name)) (get $kafka $name) }}
{{- end }}
{{- with .Values.endpoints }}{{ $_ := set $settings "endpoints" . }}{{ end -}}
- name: POLAUDIT_DATABASE_URL
  valueFrom:
    secretKeyRef: {{ include "polaudit.secretRef" (list . "database") }}
{{- range $name, $value := $settings }}
{{- /* JSON keeps a large number out of exponent form. */}}
- name: POLAUDIT_{{ snakecase $name | upper }}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- if hasPrefix "SASL" $kafka.securityProtocol }}
- name: POLAUDIT_KAFKA_SASL_MECHANISM
  value: {{ $kafka.saslMechanism }}
- name: POLAUDIT_KAFKA_USERNAME
  value: {{ required "SASL needs kafka.username." $kafka.username | quote }}
- name: POLAUDIT_KAFKA_PASSWORD
  valueFrom:
    secretKeyRef:
      name: {{ required "SASL needs kafka.password.secretName." $kafka.password.secretName | quote }}
      key: {{ $kafka.password.key | quote }}
{{- else if $kafka.username }}
{{- fail "kafka.username needs kafka.securityProtocol SASL_SSL or SASL_PLAINTEXT." }}
{{- end }}
{{- range $file, $_ := include "polaudit.kafkaFiles" . | fromJson }}
- name: POLAUDIT_KAFKA_{{ upper $file }}_FILE
  value: /etc/polaudit/kafka/{{ $file }}.pem
{{- end }}
{{- end }}

{{/* Kafka's TLS files that are given, as JSON: ca, cert or key, to {secretName, key}. */}}
{{- define "polaudit.kafkaFiles" -}}
{{- $kafka := .Values.kafka -}}
{{- $files := dict -}}
{{- range $file, $source := dict "ca" $kafka.ca "cert" $kafka.clientCertificate "key" $kafka.clientKey }}
{{- if $source.secretName }}{{ $_ := set $files $file $source }}{{ end }}
{{- end }}
{{- if and $files (not (hasSuffix "SSL" $kafka.securityProtocol)) }}
{{- fail "Kafka's certificates need kafka.securityProtocol SSL or SASL_SSL." }}
{{- end }}
{{- toJson $files }}
{{- end }}
