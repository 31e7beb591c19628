# Chart values for the Kafka of strimzi.yaml and the Postgres of cloudnative-pg.yaml.
token: {secretName: polaudit-token}
modelKeys: {secretName: polaudit-model-keys}

database: {secretName: polaudit-db-app, key: uri}

kafka:
  bootstrapServers: audits-kafka-bootstrap:9093
  securityProtocol: SASL_SSL
  username: polaudit-kafka-user
  password: {secretName: polaudit-kafka-user, key: password}
  ca: {secretName: audits-cluster-ca-cert, key: ca.crt}
  replication: 3
