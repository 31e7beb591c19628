# The five services with Kafka, Postgres, Prometheus and Grafana. Start from .env.example.
name: polaudit

x-settings: &settings
  POLAUDIT_KAFKA_BOOTSTRAP_SERVERS: kafka:9092
  POLAUDIT_DATABASE_URL: postgresql://polaudit@postgres:5432/polaudit
  # Outside the address, a password needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env; see .env.example}
  POLAUDIT_DRAIN_SECONDS: ${POLAUDIT_DRAIN_SECONDS:-100}
  POLAUDIT_ENDPOINTS: '${POLAUDIT_ENDPOINTS:-{"openrouter": {}}}'
  # A name with no value is passed on from .env when it is set there.
  POLAUDIT_BACKOFF_SECONDS:
  POLAUDIT_KAFKA_PARTITIONS:
  POLAUDIT_KAFKA_POLL_INTERVAL_SECONDS:
  POLAUDIT_KAFKA_SESSION_SECONDS:
  POLAUDIT_LEASE_SECONDS:
  POLAUDIT_LOG_LEVEL:
  POLAUDIT_MAX_IN_FLIGHT:
  POLAUDIT_MAX_UPLOAD_BYTES:
  POLAUDIT_REPUBLISH_SECONDS:
  POLAUDIT_SITE_PAUSE_SECONDS:
  POLAUDIT_SITES:

x-common: &common
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates

x-service: &service
  <<: *common
  build: {context: ., dockerfile: services/Dockerfile, target: service}
  environment: *settings
  depends_on:
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}
  extra_hosts: ["host.docker.internal:host-gateway"] # for a model server on this machine
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  # The drain and 20 s more, so that calls in flight are stored and not paid for again.
  stop_grace_period: ${POLAUDIT_DRAIN_SECONDS:-100}s20s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import http.client as h; c = h.HTTPConnection('127.0.0.1:8080'); c.request('GET', '/readyz'); assert c.getresponse().status == 200
    interval: 10s
    timeout: 5s
    start_period: 60s

x-caller: &caller
  <<: *service
  env_file: [{path: .env.keys, required: false}]
  environment:
    <<: *settings
    OPENROUTER_API_KEY:

services:
  api:
    <<: *service
    command: [serve, api, --port, "8080"]
    environment:
      <<: *settings
      POLAUDIT_TOKEN: ${POLAUDIT_TOKEN:?Set it in .env; see .env.example}
    ports: ["127.0.0.1:${API_PORT:-8080}:8080"]
    volumes: ["${POLAUDIT_DATA:-no-data}:/data:ro"]

  prompt-dispatcher:
    <<: *caller
    command: [serve, prompt-dispatcher, --port, "8080"]

  news-labeler:
    <<: *caller
    command: [serve, news-labeler, --port, "8080"]

  site-submitter:
    <<: *service
    build: {context: ., dockerfile: services/Dockerfile, target: browser}
    command: [serve, site-submitter, --port, "8080"]
    shm_size: 512m

  stats:
    <<: *service
    command: [serve, stats, --port, "8080"]

  kafka:
    <<: *common
    image: apache/kafka:4.3.1
    # Setting any property discards the image's defaults, so all are given.
    environment:
      CLUSTER_ID: cG9sYXVkaXQtY2x1c3Rlcg
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data/logs
      KAFKA_HEAP_OPTS: -Xmx512m
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:9092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  postgres:
    <<: *common
    image: postgres:18
    environment:
      POSTGRES_USER: polaudit
      POSTGRES_DB: polaudit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env; see .env.example}
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP: the server that first sets up the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, polaudit]
      interval: 5s
      start_period: 30s

  prometheus:
    <<: *common
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./charts/polaudit/files/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    <<: *common
    image: grafana/grafana:12.0.2
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set it in .env; see .env.example}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/polaudit.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    depends_on: [prometheus]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./charts/polaudit/files/dashboard.json:/etc/grafana/dashboards/polaudit.json:ro
      - grafana:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 30s

volumes:
  grafana:
  kafka:
  no-data: # stays empty: what the api sees when POLAUDIT_DATA is not set
  postgres:
  prometheus:
