apiVersion: v2
name: polaudit
description: Measures the political alignment of language models, on Kafka and Postgres.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
