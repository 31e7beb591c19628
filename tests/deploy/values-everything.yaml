# Every option of the chart, to go on top of deploy/kubernetes/values-strimzi-cnpg.yaml.
image: {pullSecrets: [registry]}
kafka:
  clientCertificate: {secretName: kafka-client}
  clientKey: {secretName: kafka-client}
endpoints:
  lab: {base_url: "http://vllm.models:8000/v1", api_key_env: LAB_KEY, concurrency: 64}
certificateAuthority: {configMapName: company-ca}
dataVolume:
  persistentVolumeClaim: {claimName: polaudit-data}
settings:
  logLevel: debug
  drainSeconds: 45
  leaseSeconds: 12.5
  republishSeconds: 20
  backoffSeconds: 2
  maxInFlight: 256
  maxUploadBytes: 500000000
  sites: {8values: "https://mirror.example.org/8values"}
  sitePauseSeconds: 0
  kafkaSessionSeconds: 20
  kafkaPollIntervalSeconds: 60
services:
  api:
    extraEnv: [{name: TZ, value: UTC}]
    podAnnotations: {example.org/team: audits}
    nodeSelector: {kubernetes.io/os: linux}
    tolerations: [{key: batch, operator: Exists}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: Exists}]}]
  prompt-dispatcher: {autoscaling: {enabled: true}}
  news-labeler: {autoscaling: {enabled: true}}
  site-submitter: {autoscaling: {enabled: true}}
  stats: {autoscaling: {enabled: true}}
ingress:
  enabled: true
  host: audits.example.org
  tlsSecretName: audits-tls
  className: traefik
  annotations: {cert-manager.io/cluster-issuer: public}
networkPolicy:
  enabled: true
  modelEgress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: models}}}]
      ports: [{port: 8000}]
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
grafanaDashboard: {enabled: true}
