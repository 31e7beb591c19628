{{- $kafkaFiles := include "polaudit.kafkaFiles" . | fromJson }}
{{- range $name, $service := .Values.services }}
{{- $component := list $ $name }}
{{- $browser := eq $name "site-submitter" }}
{{- $readsData := and (eq $name "api") $.Values.dataVolume }}
{{- $authority := and ($.Values.certificateAuthority).configMapName (has $name (list "api" "prompt-dispatcher" "news-labeler")) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "polaudit.componentMetadata" $component | nindent 2 }}
spec:
  {{- if not ($service.autoscaling).enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "polaudit.componentSelector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "polaudit.componentSelector" $component | nindent 8 }}
      {{- with $service.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "polaudit.restrictedPod" 10001 | nindent 6 }}
      # Longer than the drain, so that calls in flight are stored and not paid for again.
      terminationGracePeriodSeconds: {{ add (int $.Values.settings.drainSeconds) 20 }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick $service "nodeSelector" "tolerations" "affinity" }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "polaudit.componentSelector" $component | nindent 14 }}
      containers:
        - name: {{ $name }}
          image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}{{ if $browser }}-browser{{ end }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [serve, {{ $name }}, --port, "8080"]
          ports:
            - {name: http, containerPort: 8080}
          env:
            {{- include "polaudit.environment" $ | nindent 12 }}
            {{- if eq $name "api" }}
            - name: POLAUDIT_TOKEN
              valueFrom:
                secretKeyRef: {{ include "polaudit.secretRef" (list $ "token") }}
            {{- end }}
            {{- if $authority }}
            - {name: SSL_CERT_FILE, value: /etc/polaudit/authority/ca.pem}
            {{- end }}
            {{- range $service.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- if and $.Values.modelKeys.secretName (has $name (list "prompt-dispatcher" "news-labeler")) }}
          envFrom:
            - secretRef: {name: {{ quote $.Values.modelKeys.secretName }}}
          {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $service.resources }}
          securityContext:
            {{- include "polaudit.restrictedContainer" $ | nindent 12 }}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $browser }}
            - {name: shm, mountPath: /dev/shm}
            {{- end }}
            {{- if $readsData }}
            - {name: data, mountPath: /data, readOnly: true}
            {{- end }}
            {{- if $authority }}
            - {name: authority, mountPath: /etc/polaudit/authority, readOnly: true}
            {{- end }}
            {{- if $kafkaFiles }}
            - {name: kafka, mountPath: /etc/polaudit/kafka, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if $browser }}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 512Mi}}
        {{- end }}
        {{- if $readsData }}
        - {{ merge (dict "name" "data") $.Values.dataVolume | toJson }}
        {{- end }}
        {{- if $authority }}
        - name: authority
          configMap:
            name: {{ quote $.Values.certificateAuthority.configMapName }}
            items: [{key: {{ quote $.Values.certificateAuthority.key }}, path: ca.pem}]
        {{- end }}
        {{- with $kafkaFiles }}
        - name: kafka
          projected:
            defaultMode: 0440
            sources:
              {{- range $file, $source := . }}
              - secret:
                  name: {{ quote $source.secretName }}
                  items: [{key: {{ quote $source.key }}, path: {{ $file }}.pem}]
              {{- end }}
        {{- end }}
{{- end }}
