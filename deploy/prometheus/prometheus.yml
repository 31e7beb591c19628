global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  # Compose answers a service's name with one address for each replica.
  - job_name: polaudit
    dns_sd_configs:
      - names: [api, prompt-dispatcher, site-submitter, news-labeler, stats]
        type: A
        port: 8080
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: component
