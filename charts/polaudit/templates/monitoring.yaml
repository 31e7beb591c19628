{{- define "polaudit.monitoringMetadata" -}}
name: {{ include "polaudit.name" (first .) }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{ merge (include "polaudit.labels" (first .) | fromYaml) (last .).labels | toJson }}
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "polaudit.monitoringMetadata" (list . .Values.serviceMonitor) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "polaudit.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "polaudit.job" . | quote }}}
        - action: replace
          sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
          targetLabel: component
{{- end }}

{{- if .Values.prometheusRule.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "prometheusRule needs serviceMonitor.enabled, which sets the labels that the rules select." }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "polaudit.monitoringMetadata" (list . .Values.prometheusRule) | nindent 2 }}
spec:
  {{- $job := printf "job=%q" (include "polaudit.job" .) }}
  {{- .Files.Get "files/alerts.yml" | replace `job="polaudit"` $job | fromYaml | toYaml | nindent 2 }}
{{- end }}

{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "polaudit.monitoringMetadata" (list . .Values.grafanaDashboard) | nindent 2 }}
data:
  polaudit.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
