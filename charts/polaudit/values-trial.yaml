# For trying polaudit on a bare cluster. Kafka and Postgres are single nodes with no backup or TLS.
trial:
  enabled: true

services:
  api: {replicas: 1}
  prompt-dispatcher:
    replicas: 1
    resources: {requests: {cpu: 100m}}
  news-labeler:
    replicas: 1
    resources: {requests: {cpu: 100m}}
  stats:
    resources: {requests: {cpu: 100m, memory: 512Mi}}
