{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "polaudit.componentMetadata" (list $ "api") | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  # Always TLS: every request carries the token.
  tls:
    - hosts: [{{ required "Set ingress.host." .host | quote }}]
      {{- with .tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range $path, $type := dict "/" "Exact" "/session" "Exact" "/v1" "Prefix" "/dashboard" "Prefix" "/openapi.json" "ImplementationSpecific" }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend:
              service: {name: {{ include "polaudit.name" $ }}-api, port: {name: http}}
          {{- end }}
{{- end }}
{{- end }}
