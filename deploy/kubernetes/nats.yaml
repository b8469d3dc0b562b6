apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: client, port: 4222}
---
# The servers must find each other before any of them is ready.
apiVersion: v1
kind: Service
metadata:
  name: nats-routes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: nats}
  ports:
    - {name: route, port: 6222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  replicas: 3
  serviceName: nats-routes
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      containers:
        - name: nats
          image: nats:2.15-alpine
          args: [--config, /etc/nats/cluster.conf]
          env:
            - name: NATS_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NATS_COORDINATOR_PASSWORD
              valueFrom: {secretKeyRef: {name: flipgate, key: NATS_COORDINATOR_PASSWORD}}
            - name: NATS_WORKER_PASSWORD
              valueFrom: {secretKeyRef: {name: flipgate, key: NATS_WORKER_PASSWORD}}
            - name: NATS_ROUTE_PASSWORD
              valueFrom: {secretKeyRef: {name: flipgate, key: NATS_ROUTE_PASSWORD}}
            - name: NATS_ROUTES
              value: >-
                ["nats://route:$(NATS_ROUTE_PASSWORD)@nats-0.nats-routes:6222",
                "nats://route:$(NATS_ROUTE_PASSWORD)@nats-1.nats-routes:6222",
                "nats://route:$(NATS_ROUTE_PASSWORD)@nats-2.nats-routes:6222"]
          ports:
            - {name: client, containerPort: 4222}
            - {name: route, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: store, mountPath: /var/lib/nats}
      volumes:
        - {name: config, configMap: {name: nats}}
  volumeClaimTemplates:
    - metadata: {name: store}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
