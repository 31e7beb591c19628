# Three Kafka nodes with TLS and SCRAM, for Strimzi 1.0 or later.
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: audits}
spec:
  replicas: 3
  roles: [controller, broker]
  storage: {type: persistent-claim, size: 10Gi}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: audits
spec:
  kafka:
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
    config:
      auto.create.topics.enable: false
      min.insync.replicas: 2
  entityOperator:
    userOperator: {}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: polaudit-kafka-user
  labels: {strimzi.io/cluster: audits}
spec:
  authentication: {type: scram-sha-512}
