{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $apiFrom := $policy.apiFrom }}
{{- if (.Values.reaudit).enabled }}
{{- $labels := include "polaudit.componentSelector" (list . "reaudit") | fromYaml }}
{{- $apiFrom = append $apiFrom (dict "podSelector" (dict "matchLabels" $labels)) }}
{{- end }}
{{- range $name, $_ := .Values.services }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "polaudit.componentMetadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "polaudit.componentSelector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would let everyone in, so then there is no rule. */}}
  {{- with concat $policy.metricsFrom (ternary $apiFrom list (eq $name "api")) }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: http}]
  {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        {{- range $policy.storePorts }}
        - {port: {{ . }}}
        {{- end }}
    {{- if ne $name "stats" }}
    # Model providers and the tests' sites, but nothing private or link-local.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
      ports: [{port: 443}]
    {{- end }}
    {{- if has $name (list "api" "prompt-dispatcher" "news-labeler") }}
    {{- range $policy.modelEgress }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
