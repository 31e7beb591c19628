{{- range $name, $_ := .Values.services }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "polaudit.componentMetadata" (list $ $name) | nindent 2 }}
spec:
  {{- if ne $name "api" }}
  clusterIP: None # only Prometheus calls a worker, and it calls each replica
  {{- end }}
  selector:
    {{- include "polaudit.componentSelector" (list $ $name) | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end }}
