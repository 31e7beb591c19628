# A primary and a standby. CloudNativePG writes the address into the Secret polaudit-db-app.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: polaudit-db
spec:
  instances: 2
  storage: {size: 20Gi}
  postgresql:
    # While the standby is up, each commit waits for it, so a failover loses no paid reply.
    synchronous: {method: any, number: 1, dataDurability: preferred} # CloudNativePG 1.25 or later
    parameters:
      max_connections: "300"
