apiVersion: 1
providers:
  - name: polaudit
    type: file
    options:
      path: /etc/grafana/dashboards
