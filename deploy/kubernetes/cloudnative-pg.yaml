# A primary and a standby. CloudNativePG writes the address into the Secret polaudit-db-app.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: polaudit-db
spec:
  instances: 2
  storage: {size: 20Gi}
  postgresql:
    parameters:
      max_connections: "300"
