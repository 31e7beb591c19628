{{- range $name, $_ := .Values.services }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "polaudit.componentMetadata" (list $ $name) | nindent 2 }}
spec:
  # Unlike minAvailable, this lets a node with a lone replica be drained.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "polaudit.componentSelector" (list $ $name) | nindent 6 }}
{{- end }}
