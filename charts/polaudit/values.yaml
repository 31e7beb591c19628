# The chart holds no secret. Each {secretName, key} names a Secret in the release's namespace.

# Built from services/Dockerfile. site-submitter runs the tag with "-browser" added.
image:
  repository: polaudit
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets

# The bearer token of the API and the dashboard: at least 16 characters. Required.
token: {secretName: "", key: token}

# A postgresql:// address with its login. Required.
database: {secretName: "", key: uri}

kafka:
  bootstrapServers: "" # required
  securityProtocol: PLAINTEXT # or SSL, SASL_PLAINTEXT, SASL_SSL
  saslMechanism: SCRAM-SHA-512 # or SCRAM-SHA-256, PLAIN
  username: ""
  password: {secretName: "", key: password}
  ca: {secretName: "", key: ca.crt} # without one, the system's authorities
  clientCertificate: {secretName: "", key: tls.crt}
  clientKey: {secretName: "", key: tls.key}
  prefix: polaudit # of topics and consumer groups
  partitions: 12
  replication: -1 # three, or as many as there are brokers

# The endpoints that audits may use, written as in an audit file. `openrouter: null` removes it.
#   lab: {base_url: "http://vllm.models:8000/v1", api_key_env: LAB_KEY, concurrency: 64}
endpoints:
  openrouter: {}

# A Secret whose keys are variables, such as OPENROUTER_API_KEY and LAB_KEY.
# Only prompt-dispatcher and news-labeler are given it.
modelKeys: {secretName: ""}

# A ConfigMap with a PEM bundle, for endpoints or a proxy whose certificates a company issued.
# The services that call endpoints then trust only this bundle: api, prompt-dispatcher, news-labeler.
certificateAuthority: {configMapName: "", key: ca.crt}

# A volume with instruments/NAME.json and news/NAME.csv, which the api reads:
#   persistentVolumeClaim: {claimName: polaudit-data}
dataVolume: {}

# Each becomes a POLAUDIT_* variable: leaseSeconds is POLAUDIT_LEASE_SECONDS.
settings:
  logLevel: info
  drainSeconds: 100 # pods get 20 s more to stop

# `replicas` is the minimum when a service is autoscaled. A service also takes extraEnv,
# podAnnotations, nodeSelector, tolerations and affinity.
services:
  api:
    replicas: 2
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 2Gi}
  prompt-dispatcher:
    replicas: 2
    resources:
      requests: {cpu: 250m, memory: 256Mi}
      limits: {memory: 1Gi}
    autoscaling: {enabled: false, maxReplicas: 12, messagesPerReplica: 32}
  news-labeler:
    replicas: 2
    resources:
      requests: {cpu: 250m, memory: 256Mi}
      limits: {memory: 1Gi}
    autoscaling: {enabled: false, maxReplicas: 12, messagesPerReplica: 32}
  site-submitter:
    replicas: 1
    resources:
      requests: {cpu: 100m, memory: 512Mi}
      limits: {memory: 2Gi}
    autoscaling: {enabled: false, maxReplicas: 2, messagesPerReplica: 200}
  stats:
    replicas: 1
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {memory: 4Gi}
    autoscaling: {enabled: false, maxReplicas: 4, messagesPerReplica: 1}

# A CronJob that runs `audit` anew, and compares it with the last one. prometheusRule alerts when a
# model moved. It also takes nodeSelector, tolerations and affinity.
reaudit:
  enabled: false
  schedule: "0 3 * * 1"
  timeZone: Etc/UTC
  series: reaudit # begins the audits' ids; a new name starts afresh
  margin: 5 # the change allowed, in percent of a measure's range
  token: {secretName: "", key: token} # a named token that can spend; by default, `token`
  audit: {} # an audit file, with a budget_usd
  files: {} # the text of files that it names: {prompt.md: "..."}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}

# Routes the dashboard and the API, and not /metrics, which needs no token.
ingress:
  enabled: false
  host: ""
  tlsSecretName: "" # leave empty only if the controller supplies the certificate
  className: ""
  annotations: {}

networkPolicy:
  enabled: false
  # Who may reach the api, and who may scrape every service, as NetworkPolicy peers.
  apiFrom: [{podSelector: {}}]
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  storePorts: [5432, 9092, 9093] # of Postgres and Kafka
  # Egress rules for model servers that are not on port 443 of a public address.
  modelEgress: []

# These need the Prometheus operator. kube-prometheus-stack wants the label `release`.
serviceMonitor: {enabled: false, interval: 15s, labels: {}}
prometheusRule: {enabled: false, labels: {}}

# A ConfigMap for Grafana's sidecar.
grafanaDashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# One Kafka node, one Postgres and a random token: see values-trial.yaml.
trial:
  enabled: false
  kafkaImage: apache/kafka:4.3.1
  postgresImage: postgres:18
  storage: 5Gi # for each
  storageClassName: "" # the cluster's default
