{{- $stages := dict "prompt-dispatcher" "questions" "news-labeler" "articles" "site-submitter" "sheets" "stats" "results" }}
{{- range $name, $stage := $stages }}
{{- $service := get $.Values.services $name }}
{{- $scaling := $service.autoscaling }}
{{- if $scaling.enabled }}
{{- if gt (int $scaling.maxReplicas) (int $.Values.kafka.partitions) }}
{{- fail (printf "services.%s.autoscaling.maxReplicas is above kafka.partitions; the extra replicas would get no work." $name) }}
{{- end }}
{{- if lt (int $scaling.maxReplicas) (int $service.replicas) }}
{{- fail (printf "services.%s.autoscaling.maxReplicas is below its replicas." $name) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "polaudit.componentMetadata" (list $ $name) | nindent 2 }}
spec:
  secretTargetRef:
    - {{ set (include "polaudit.secretRef" (list $ "database") | fromJson) "parameter" "connection" | toJson }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "polaudit.componentMetadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "polaudit.name" $ }}-{{ $name }}
  minReplicaCount: {{ $service.replicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  # Not Kafka's lag: a worker acknowledges a message when it starts on it, so lag stays near zero.
  triggers:
    - type: postgresql
      metadata:
        query: select messages from outstanding_work where stage = '{{ $stage }}'
        targetQueryValue: {{ int $scaling.messagesPerReplica | quote }}
      authenticationRef:
        name: {{ include "polaudit.name" $ }}-{{ $name }}
{{- end }}
{{- end }}
