{{- if (.Values.reaudit).enabled }}
{{- $reaudit := .Values.reaudit }}
{{- $component := list . "reaudit" }}
{{- $_ := required "Set reaudit.audit.budget_usd: nobody watches a re-audit." $reaudit.audit.budget_usd }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "polaudit.componentMetadata" $component | nindent 2 }}
data: {{ merge (dict "audit.yaml" (toYaml $reaudit.audit)) $reaudit.files | toJson }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "polaudit.componentMetadata" $component | nindent 2 }}
spec:
  schedule: {{ quote $reaudit.schedule }}
  timeZone: {{ quote $reaudit.timeZone }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            {{- include "polaudit.componentSelector" $component | nindent 12 }}
        spec:
          {{- include "polaudit.restrictedPod" 10001 | nindent 10 }}
          restartPolicy: Never
          {{- with .Values.image.pullSecrets }}
          imagePullSecrets:
            {{- range . }}
            - name: {{ quote . }}
            {{- end }}
          {{- end }}
          {{- range $key, $value := pick $reaudit "nodeSelector" "tolerations" "affinity" }}
          {{ $key }}: {{ toJson $value }}
          {{- end }}
          containers:
            - name: reaudit
              image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
              imagePullPolicy: {{ .Values.image.pullPolicy }}
              args:
                - reaudit
                - /etc/polaudit/reaudit/audit.yaml
                - --server=http://{{ include "polaudit.name" . }}-api:8080
                - --series={{ $reaudit.series }}
                - --margin={{ $reaudit.margin }}
                # Every pod of one Job follows the same audit, so a retry pays for nothing twice.
                - --occasion=$(JOB_UID)
              env:
                - name: JOB_UID
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
                - name: POLAUDIT_TOKEN
                  valueFrom:
                    {{- if $reaudit.token.secretName }}
                    secretKeyRef: {{ dict "name" $reaudit.token.secretName "key" $reaudit.token.key | toJson }}
                    {{- else }}
                    secretKeyRef: {{ include "polaudit.secretRef" (list . "token") }}
                    {{- end }}
              resources: {{ toJson $reaudit.resources }}
              securityContext:
                {{- include "polaudit.restrictedContainer" . | nindent 16 }}
                readOnlyRootFilesystem: true
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
                - {name: audit, mountPath: /etc/polaudit/reaudit, readOnly: true}
                {{- if .Values.dataVolume }}
                - {name: data, mountPath: /data, readOnly: true}
                {{- end }}
          volumes:
            - {name: tmp, emptyDir: {}}
            - {name: audit, configMap: {name: {{ include "polaudit.name" . }}-reaudit}}
            {{- with .Values.dataVolume }}
            - {{ merge (dict "name" "data") . | toJson }}
            {{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "polaudit.componentMetadata" $component | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "polaudit.componentSelector" $component | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - podSelector:
            matchLabels:
              {{- include "polaudit.componentSelector" (list . "api") | nindent 14 }}
      ports: [{port: 8080}]
{{- end }}
{{- end }}
