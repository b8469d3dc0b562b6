apiVersion: apps/v1
kind: Deployment
metadata:
  name: flipgate-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: flipgate-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: flipgate-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # SIGTERM drains a worker. Keep this above the longest timeout of your suites.
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: flipgate-worker}
      containers:
        - name: worker
          image: flipgate
          # --host is the node, so that replicas go to different machines and not just different pods.
          args: [worker, --restricted, --suite, /etc/flipgate/suite.yaml, --slots, "8", --http, ":9090", --id, $(POD), --host, $(NODE)]
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: flipgate, key: NATS_WORKER_PASSWORD}}
            - {name: FLIPGATE_NATS, value: "nats://worker:$(NATS_PASSWORD)@nats:4222"}
            - {name: FLIPGATE_LOG_FORMAT, value: json}
          # The keys that your targets name, such as OPENAI_API_KEY.
          envFrom:
            - secretRef: {name: flipgate-targets, optional: true}
          ports:
            - {name: http, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: suites, mountPath: /etc/flipgate, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: suites, configMap: {name: suites}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flipgate-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: flipgate-worker}
---
# One worker for each 1,000 executions still to run. Until an adapter offers serve's
# metric as an external one, the fleet stays at minReplicas.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: flipgate-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: flipgate-worker}
  minReplicas: 2 # no fewer than a suite's replicas
  maxReplicas: 8 # more than a suite's concurrency over --slots would sit idle
  metrics:
    - type: External
      external:
        metric: {name: flipgate_backlog_executions}
        target: {type: AverageValue, averageValue: "1000"}
